import type { ReactNode } from 'react'

import { type Owner, useOwner } from '../owner'
import { CUSTOM, type Phase, RATE_LIMITS } from '../phases'
import { EditorPage } from './EditorPage'
import { RulesModule } from './RulesModule'
import { useRuleSearch } from './search'

interface Props {
  phase: Phase
  title: string
  descriptions: Partial<Record<Owner['level'], string>>
  help: ReactNode
}

function RulesPage({ phase, title, descriptions, help }: Props) {
  const owner = useOwner()
  const search = useRuleSearch()
  const place = { owner, phase, ruleset: search.ruleset }
  if (search.edit) return <EditorPage place={place} search={search} help={help} />
  const description = `${descriptions[owner.level] ?? ''} Hits are of the last 24 hours.`
  return <RulesModule place={place} title={title} description={description} help={help} />
}

export function CustomRulesPage() {
  return (
    <RulesPage
      phase={CUSTOM}
      title="Custom rules"
      descriptions={{
        zone: 'They run from the top, until one blocks or challenges the request.',
        organization: 'They hold for every site of this organization, and run before the site’s own.',
        operator: 'They hold for every site of every organization, and run before all other rules.',
      }}
      help={
        <>
          <p>
            A request meets the operator’s rules, IP access rules, custom rules, the security level, rate limits and
            managed rules, in that order. At each step the organization’s rules come before the site’s, and a site’s
            skip lifts none of them.
          </p>
          <p>
            Expressions are written in Cloudflare’s Rules language. The builder covers conditions joined by “and” and
            “or”. As text they can also nest and call functions, as in{' '}
            <code>lower(http.request.uri.path) contains "/admin"</code>. Rules see the host in lower case and the path
            normalized. A visitor who has passed a challenge goes on to the next rule.
          </p>
        </>
      }
    />
  )
}

export function RateLimitsPage() {
  return (
    <RulesPage
      phase={RATE_LIMITS}
      title="Rate limits"
      descriptions={{
        zone: 'They act on visitors who ask too often. Each edge counts by itself.',
        organization: 'They hold for every site of this organization. Each edge counts by itself.',
      }}
      help={
        <>
          <p>
            Counts are per edge: a visitor whose requests are spread over three edges can send three times the limit.
            IPv6 addresses count by their /64. A visitor chooses their own headers and cookies, so count by those only
            where your origin checks them.
          </p>
          <p>
            Once over the limit, all of a visitor’s matching requests get the action for the mitigation time. With a
            time of 0, only the excess does. Changing a rule’s expression or limit starts its counts afresh.
          </p>
        </>
      }
    />
  )
}
