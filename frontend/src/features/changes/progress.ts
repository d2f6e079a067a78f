import type { Change } from '@/api/types'
import { count, elapsed } from '@/ui/format'
import type { Tone } from '@/ui/Status'

export interface EdgeCount {
  serving: number
  total: number
}

/** How far a change has got, in words. */
export interface Progress {
  tone: Tone
  label: string
  /** One line for each edge that does not serve it, or not all of it. */
  exceptions: string[]
}

export function parseLiveHeader(header: string | null): EdgeCount | undefined {
  const match = /^(\d+)\/(\d+)$/.exec(header ?? '')
  return match ? { serving: Number(match[1]), total: Number(match[2]) } : undefined
}

export function progressOfCount({ serving, total }: EdgeCount): Progress {
  if (total === 0) return { tone: 'warning', label: 'No edge is in service', exceptions: [] }
  if (serving === 0) return { tone: 'warning', label: 'Not live on any edge yet', exceptions: [] }
  const label = `Live on ${serving} of ${count(total, 'edge')}`
  return { tone: serving === total ? 'good' : 'warning', label, exceptions: [] }
}

function exception({ name, state, reason }: Change['edges'][number]): string[] {
  switch (state) {
    case 'serving':
      return reason ? [`${name}: ${reason}`] : []
    case 'waiting':
      return [`${name} has not confirmed it yet.`]
    case 'offline':
      return [`${name} is offline, and will get it on its return.`]
    case 'refused':
      return [`${name} refused it and serves the last good version${reason ? `: ${reason}` : '.'}`]
  }
}

export function progressOf(change: Pick<Change, 'status' | 'edges' | 'live_after_ms'> & Partial<Change>): Progress {
  if (change.status === 'awaiting_approval') return { tone: 'warning', label: 'Awaiting approval', exceptions: [] }
  if (change.approval && change.approval !== 'applied') return { tone: 'neutral', label: 'Not made', exceptions: [] }
  // A change that no edge needs is complete as soon as it is saved.
  if (change.status === 'live' && change.edges.length === 0) return { tone: 'good', label: 'Saved', exceptions: [] }
  const serving = change.edges.filter((edge) => edge.state === 'serving').length
  const { tone, label } = progressOfCount({ serving, total: change.edges.length })
  const exceptions = change.edges.flatMap(exception)
  const refusing = change.edges.filter((edge) => edge.state === 'refused').length
  if (change.status === 'refused' || refusing > 0) {
    return { tone: 'bad', label: serving > 0 ? `${label}, refused by ${refusing}` : 'Refused', exceptions }
  }
  const time = serving > 0 && change.live_after_ms !== null ? ` in ${elapsed(change.live_after_ms)}` : ''
  return { tone, label: label + time, exceptions }
}

/** Whether there is nothing more to learn. The time may be recorded a moment after the last edge's confirmation. */
export const isComplete = (change: Change) =>
  progressOf(change).tone === 'good' && (change.live_after_ms !== null || change.edges.length === 0)
