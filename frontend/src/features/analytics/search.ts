/** What the analytics pages keep in their address. */

import { keysOf } from '@/ui/keys'
import { choiceParam, periodParams, textParam } from '@/ui/search'

type Params = Record<string, unknown>

const DAY = 24 * 60

export const ranges = {
  '30m': { label: 'Last 30 minutes', minutes: 30 },
  '6h': { label: 'Last 6 hours', minutes: 6 * 60 },
  '24h': { label: 'Last 24 hours', minutes: DAY },
  '7d': { label: 'Last 7 days', minutes: 7 * DAY },
  '30d': { label: 'Last 30 days', minutes: 30 * DAY },
  '1y': { label: 'Last 12 months', minutes: 365 * DAY },
}
export const USUAL_RANGE = '24h'

export interface PeriodSearch {
  range?: keyof typeof ranges
  /** With `until`, in place of `range`. */
  since?: string
  until?: string
}

export const readPeriod = (params: Params): PeriodSearch => ({
  range: choiceParam(params.range, keysOf(ranges)),
  ...periodParams(params),
})

export const tailFilters = ['path', 'host', 'client_ip', 'country', 'method', 'status', 'cache', 'only'] as const

export type TailSearch = Partial<Record<(typeof tailFilters)[number], string>>

/** The API names a value that makes no sense, which is better than silently showing everything. */
export const readTailSearch = (params: Params): TailSearch =>
  Object.fromEntries(tailFilters.map((name) => [name, textParam(params[name])]))
