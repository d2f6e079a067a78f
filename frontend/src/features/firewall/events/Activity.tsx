import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useMemo } from 'react'

import type { components } from '@/api/schema.gen'
import { count } from '@/ui/format'
import { keysOf } from '@/ui/keys'
import { Loaded } from '@/ui/Loaded'
import { ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { TimeChart } from '@/ui/TimeChart'

import { timelineQuery } from './queries'
import { outcomes, verdicts } from './verdicts'
import type { View } from './view'

type Counts = components['schemas']['EventTimeline']

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0)

export function Activity({ view }: { view: View }) {
  const counts = useQuery({ ...timelineQuery(view.zone, view.query), refetchInterval: view.pollMs })
  return (
    <Loaded query={counts} what="the timeline" rows={6}>
      {(loaded) => <Chart counts={loaded} view={view} />}
    </Loaded>
  )
}

function Chart({ counts: { buckets, step_seconds, is_exact }, view }: { counts: Counts; view: View }) {
  const timeline = useMemo(
    () => ({
      starts: buckets.map(({ start }) => Date.parse(start)),
      stepMs: step_seconds * 1000,
      series: keysOf(outcomes).map((outcome) => ({
        name: outcomes[outcome].label,
        tone: verdicts[outcome].tone,
        values: buckets.map(({ actions }) => sum(outcomes[outcome].actions.map((action) => actions[action] ?? 0))),
      })),
    }),
    [buckets, step_seconds],
  )
  const dropped = sum(buckets.map((bucket) => bucket.dropped))
  return (
    <ModuleBody gap="sm">
      <TimeChart
        label="Verdicts over time"
        timeline={timeline}
        onZoom={(since, until) => view.narrow({ since: since.toISOString(), until: until.toISOString() })}
      />
      {dropped > 0 && (
        <Notice tone="info" title={`${count(dropped, 'verdict')} left no event`}>
          Under a flood, the edges keep only some events so as not to slow down. The chart counts every verdict; the
          groups and the log below have only those that were kept.
        </Notice>
      )}
      {!is_exact && (
        <Text size="xs" c="dimmed">
          With this filter the chart counts the events that were kept, which under a flood are fewer than the verdicts.
        </Text>
      )}
    </ModuleBody>
  )
}
