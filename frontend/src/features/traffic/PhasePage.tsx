import type { ReactNode } from 'react'

import { useOwner } from '@/features/firewall/owner'
import type { Phase } from '@/features/firewall/phases'
import { EditorPage } from '@/features/firewall/rules/EditorPage'
import type { Guest } from '@/features/firewall/rules/guest'
import { RulesModule } from '@/features/firewall/rules/RulesModule'
import { useRuleSearch } from '@/features/firewall/rules/search'

interface Props {
  phase: Phase
  guest: Guest
  title: string
  description: string
  help: ReactNode
}

/** The rules of one phase, or the editor of one of them. */
export function PhasePage({ phase, guest, ...texts }: Props) {
  const place = { owner: useOwner(), phase, guest }
  const search = useRuleSearch()
  return search.edit ? (
    <EditorPage place={place} search={search} help={texts.help} />
  ) : (
    <RulesModule place={place} {...texts} />
  )
}
