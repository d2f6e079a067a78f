import type { Zone } from '@/api/types'

import type { EventFilter, EventQuery } from './filter'

/** What the parts of the page share: which events are on show, and how to choose others. */
export interface View {
  zone: Zone
  filter: EventFilter
  query: EventQuery
  pollMs: number
  show: (filter: EventFilter) => void
  /** Keeps the rest of the filter. With `replace`, Back does not return to the present one. */
  narrow: (changed: EventFilter, replace?: boolean) => void
}
