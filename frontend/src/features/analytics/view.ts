import { useNavigate, useSearch } from '@tanstack/react-router'

import type { Period } from './queries'
import { type PeriodSearch, ranges, readPeriod, USUAL_RANGE } from './search'
import { type Subject, useSubject } from './subject'

const LIVE_POLL_MS = 4000
/** For periods in which a few more seconds of traffic would not show. */
const SLOW_POLL_MS = 60_000

/** What the parts of the page share: whose traffic is on show, of when, and how to choose another time. */
export interface View {
  subject: Subject
  search: PeriodSearch
  period: Period
  pollMs: number
  show: (search: PeriodSearch) => void
}

export function useView(): View {
  const search = readPeriod(useSearch({ strict: false }))
  const navigate = useNavigate()
  const { since, until, range = USUAL_RANGE } = search
  const { minutes } = ranges[range]
  return {
    subject: useSubject(),
    search,
    period: { since: since ?? `-${minutes}`, until },
    pollMs: !since && minutes <= ranges['24h'].minutes ? LIVE_POLL_MS : SLOW_POLL_MS,
    show: (wanted) => void navigate({ to: '.', search: wanted, resetScroll: false }),
  }
}
