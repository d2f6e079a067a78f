import { useQuery } from '@tanstack/react-query'
import { useLocation } from '@tanstack/react-router'

import { ButtonLink } from '@/ui/ButtonLink'
import { list, some } from '@/ui/format'
import { Notice } from '@/ui/Notice'

import { isOpen, rolloutsQuery, subjects, switchesQuery } from './queries'

const small = { size: 'xs', variant: 'default' } as const

/** Where the edges do not serve what the operator's other pages show. */
export function Departures() {
  const candidates = useQuery(rolloutsQuery({ candidate: true })).data?.result ?? []
  const off = [...new Set(useQuery(switchesQuery).data?.map(({ module }) => module.replaceAll('_', ' ')))]
  const isAtRollouts = useLocation({ select: ({ pathname }) => pathname.startsWith('/operator/rollouts') })
  if (isAtRollouts) return null
  return (
    <>
      {candidates.length > 0 && (
        <Notice
          tone={candidates.every(isOpen) ? 'info' : 'warning'}
          title="Not on every edge"
          action={
            <ButtonLink {...small} to="/operator/rollouts">
              See the rollouts
            </ButtonLink>
          }
        >
          {list(candidates.map((each) => `${subjects[each.subject]} (${each.status})`))}
        </Notice>
      )}
      {off.length > 0 && (
        <Notice
          tone="warning"
          title="Modules are switched off"
          action={
            <ButtonLink {...small} to="/operator/rollouts/switches">
              See the switches
            </ButtonLink>
          }
        >
          {some(off, 6)}
        </Notice>
      )}
    </>
  )
}
