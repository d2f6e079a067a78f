import { textParam } from '@/ui/search'

export const NEW = 'new'

/** `edit` opens the editor on the rule with that id, or on a new rule that starts with the other three. */
export interface RuleSearch {
  edit?: string
  expression?: string
  description?: string
  action?: string
}

export const readRuleSearch = (params: Record<string, unknown>): RuleSearch => ({
  edit: textParam(params.edit),
  expression: textParam(params.expression),
  description: textParam(params.description),
  action: textParam(params.action),
})
