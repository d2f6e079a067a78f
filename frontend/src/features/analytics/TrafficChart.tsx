import { useMemo, useState } from 'react'

import { TimeChart } from '@/ui/TimeChart'
import type { Marking } from '@/ui/timeline'

import { ChangesDialog } from './Changes'
import { type Chart, timelineOf } from './charts'
import type { MarkedChange, Traffic } from './queries'
import type { Subject } from './subject'

interface Props {
  subject: Subject
  chart: Chart
  traffic: Traffic
  changes: MarkedChange[] | undefined
  onZoom: (period: { since: string; until: string }) => void
}

/** One chart, with pins that open the changes of their moment. */
export function TrafficChart({ subject, chart, traffic, changes = [], onZoom }: Props) {
  const [opened, setOpened] = useState<MarkedChange[]>()
  const timeline = useMemo(() => timelineOf(chart, traffic), [chart, traffic])
  const marking: Marking = {
    noun: 'change',
    marks: changes.map(({ id, created_on, summary }) => ({ id, time: Date.parse(created_on), label: summary })),
    onOpen(marks) {
      const ids = new Set(marks.map(({ id }) => id))
      setOpened(changes.filter(({ id }) => ids.has(id)))
    },
  }
  return (
    <>
      <TimeChart
        label={`${chart.title} over time`}
        timeline={timeline}
        marking={marking}
        onZoom={(since, until) => onZoom({ since: since.toISOString(), until: until.toISOString() })}
      />
      {opened && <ChangesDialog subject={subject} changes={opened} onClose={() => setOpened(undefined)} />}
    </>
  )
}
