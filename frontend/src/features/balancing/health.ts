/** What the edges say of pools and origins, in a word. Each edge judges for itself, so they may disagree. */

import { count } from '@/ui/format'
import type { StatusLook } from '@/ui/Status'

import type { Balancer, Pool, PoolStatus, Sighting } from './queries'

type Checked = Pick<Pool, 'enabled' | 'monitor'>

const OFF: StatusLook = { tone: 'neutral', label: 'Off' }
const UNREPORTED: StatusLook = { tone: 'neutral', label: 'No report yet' }
const UNMONITORED: StatusLook = { tone: 'info', label: 'Not monitored' }
const HEALTHY: StatusLook = { tone: 'good', label: 'Healthy' }

const isDown = ({ state }: Sighting) => state === 'unhealthy' || state === 'failing'

function downOn(down: number, edges: number): StatusLook {
  if (down === edges) return { tone: 'bad', label: 'Down' }
  return { tone: 'warning', label: `Down on ${down} of ${count(edges, 'edge')}` }
}

export function originLook(pool: Checked, isEnabled: boolean, sightings: Sighting[]): StatusLook {
  if (!pool.enabled || !isEnabled) return OFF
  if (sightings.some(isDown)) return downOn(sightings.filter(isDown).length, sightings.length)
  if (sightings.length > 0 && !pool.monitor) return UNMONITORED
  return sightings.some(({ state }) => state === 'healthy') ? HEALTHY : UNREPORTED
}

export function poolLook(pool: Checked, status?: PoolStatus): StatusLook {
  if (!pool.enabled) return OFF
  if (!status?.edges.length) return UNREPORTED
  const down = status.edges.filter(({ healthy }) => !healthy).length
  if (down > 0) return downOn(down, status.edges.length)
  const sightings = status.origins.flatMap(({ edges }) => edges)
  if (sightings.some(isDown)) return { tone: 'warning', label: 'Degraded' }
  return originLook(pool, true, sightings)
}

/** From the looks of its default pools. Nothing, while there is nothing sure to say. */
export function balancerLook({ enabled }: Pick<Balancer, 'enabled'>, pools: StatusLook[]): StatusLook | undefined {
  if (!enabled) return OFF
  const inUse = pools.filter((look) => look !== OFF)
  if (pools.length > 0 && inUse.every(({ tone }) => tone === 'bad')) return { tone: 'bad', label: 'No healthy pool' }
  if (inUse.some(({ tone }) => tone === 'bad' || tone === 'warning')) return { tone: 'warning', label: 'Degraded' }
  return inUse.length > 0 && inUse.every((look) => look === HEALTHY) ? HEALTHY : undefined
}

export interface Failure {
  reason: string
  edges: string[]
  /** When the first of those edges found the origin down. Without it, the origin still gets requests. */
  since?: string
}

export function failuresOf(sightings: Sighting[]): Failure[] {
  const reasons = new Set(sightings.map(({ failure_reason }) => failure_reason).filter(Boolean))
  return [...reasons].map((reason) => {
    const alike = sightings.filter(({ failure_reason }) => failure_reason === reason)
    const times = alike.filter(isDown).map(({ since }) => since)
    return { reason, edges: alike.map(({ name }) => name), since: times.sort()[0] }
  })
}

/** Of the checks that passed, as "3 ms" or "3–41 ms". */
export function roundTrip(sightings: Sighting[]): string | undefined {
  const passed = sightings.filter(({ state, failure_reason }) => state === 'healthy' && !failure_reason)
  const times = passed.map(({ rtt_ms }) => Math.max(1, rtt_ms))
  return times.length > 0 ? `${[...new Set([Math.min(...times), Math.max(...times)])].join('–')} ms` : undefined
}
