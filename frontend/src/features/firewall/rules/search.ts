import { useNavigate, useSearch } from '@tanstack/react-router'

import { textParam } from '@/ui/search'
import { useListing } from '@/ui/useListing'

export const NEW = 'new'

export interface RuleSearch {
  /** A custom ruleset, whose rules are shown in place of the entrypoint's. */
  ruleset?: string
  /** Opens the editor on the rule with this id, or on a new one. */
  edit?: string
  /** A new rule starts as a copy of this one, or as this template, and then takes the three below. */
  copy?: string
  template?: string
  expression?: string
  description?: string
  action?: string
}

export const readRuleSearch = (params: Partial<Record<keyof RuleSearch, unknown>>): RuleSearch => ({
  ruleset: /^[\da-f]{32}$/.exec(textParam(params.ruleset) ?? '')?.[0],
  edit: textParam(params.edit),
  copy: textParam(params.copy),
  template: textParam(params.template),
  expression: textParam(params.expression),
  description: textParam(params.description),
  action: textParam(params.action),
})

export const useRuleSearch = () => readRuleSearch(useSearch({ strict: false }))

export function useBackToList(ruleset: string | undefined) {
  const navigate = useNavigate()
  const { search, page } = useListing()
  return async (options?: { ignoreBlocker: boolean }) => {
    await navigate({ to: '.', search: { ruleset, search, page }, ...options })
    // The button that had the focus is gone, and the keyboard would start again in the header.
    if (document.activeElement === document.body) document.querySelector('main')?.focus({ preventScroll: true })
  }
}
