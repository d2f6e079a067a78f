import { NativeSelect } from '@mantine/core'

import { choiceParam, periodParams } from '@/ui/search'
import { useListing } from '@/ui/useListing'

import type { Period } from './queries'

const spans = { '-60': 'Last hour', '-1440': 'Last 24 hours', '-10080': 'Last 7 days' }

type Span = keyof typeof spans

/** A chart's period: one of `offered`, at first the first, or what has been zoomed into. */
export function usePeriod(...offered: [Span, ...Span[]]) {
  const { params, narrow } = useListing()
  const zoomed = periodParams(params)
  const period: Period = {
    until: zoomed.until,
    since: zoomed.since ?? choiceParam(params.since, offered) ?? offered[0],
  }
  const choices = offered.map((value) => ({ value, label: spans[value] }))
  return {
    period,
    zoom: (since: Date, until: Date) => narrow({ since: since.toISOString(), until: until.toISOString() }),
    select: (
      <NativeSelect
        aria-label="Period"
        data={period.until ? [...choices, { value: period.since, label: 'Zoomed in' }] : choices}
        value={period.since}
        onChange={(event) => narrow({ since: event.currentTarget.value, until: undefined })}
      />
    ),
  }
}
