import type { ReactNode } from 'react'

import { count } from '@/ui/format'
import type { StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import type { Edge } from './queries'

export function statusOf(edge: Edge): StatusLook {
  if (!edge.connected) return { tone: 'bad', label: edge.drained ? 'Offline, drained' : 'Offline' }
  if (edge.drained) return { tone: 'neutral', label: 'Drained' }
  return edge.filled ? { tone: 'good', label: 'Connected' } : { tone: 'info', label: 'Filling' }
}

export const loadOf = ({ vitals, vitals_are_fresh }: Edge) =>
  vitals && vitals_are_fresh ? `${Math.round(100 * vitals.load)}% of ${count(vitals.cores, 'core')}` : undefined

export const lagOf = ({ lag }: Edge): ReactNode =>
  lag ? (
    <>
      {count(lag.scopes, 'update')} behind, the oldest from <TimeAgo time={lag.since} />
    </>
  ) : (
    'Up to date'
  )

/** What the operator should do something about. */
export function troublesOf(edge: Edge): string[] {
  const troubles = [
    !edge.connected && `The workers cannot reach ${edge.control_address}: ${edge.link_problem || 'no answer yet'}.`,
    edge.predates_https && 'It runs a version without HTTPS. Upgrade it.',
    edge.is_outdated && !edge.predates_https && 'Its version lacks features that sites may use. Upgrade it.',
    edge.refusals > 0 && `It has refused ${count(edge.refusals, 'update')}.`,
    edge.withheld_removals > 0 &&
      `Removing ${count(edge.withheld_removals, 'zone')} waits for “selvedge manage confirm_removals ${edge.name}”.`,
  ]
  return troubles.filter((trouble) => trouble !== false)
}
