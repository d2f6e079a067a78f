import { Anchor, Group, Skeleton, Table, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { lazy, Suspense } from 'react'

import { moment } from './format'
import classes from './TimeChart.module.css'
import { type Marking, type Timeline, totalOf } from './timeline'
import { written } from './units'

const TimePlot = lazy(async () => ({ default: (await import('./TimePlot')).TimePlot }))

interface Props {
  /** What is counted, such as "Verdicts over time". */
  label: string
  /** It is drawn anew whenever this is another object. */
  timeline: Timeline
  /** Pins above the chart, for the pointer. The page must list what they mark too. */
  marking?: Marking
  onZoom: (since: Date, until: Date) => void
}

/** Bars or lines over time, with their totals. A table has the same figures, for the keyboard and screen readers. */
export function TimeChart({ label, timeline, marking, onZoom }: Props) {
  const [isTable, { toggle }] = useDisclosure()
  const { series, unit, showsSum, shape = 'bars' } = timeline
  return (
    <figure className={classes.chart} aria-label={label}>
      <dl className={classes.totals}>
        {showsSum && (
          <div>
            <dt className={classes.key}>All</dt>
            <dd>
              {written(
                series.reduce((sum, one) => sum + (totalOf(one) ?? 0), 0),
                unit,
              )}
            </dd>
          </div>
        )}
        {series.map((one) => (
          <div key={one.name}>
            <dt className={classes.key} data-tone={one.tone}>
              {one.name}
            </dt>
            <dd>{written(totalOf(one), unit)}</dd>
          </div>
        ))}
      </dl>
      <div className={classes.area} data-marked={!!marking}>
        {isTable ? (
          <Figures label={label} timeline={timeline} onZoom={onZoom} />
        ) : (
          <Suspense fallback={<Skeleton role="status" aria-label="Loading the chart" height="100%" />}>
            <TimePlot label={`${label}, as ${shape}`} timeline={timeline} marking={marking} onZoom={onZoom} />
          </Suspense>
        )}
      </div>
      <Group justify="space-between" mt={4}>
        <Text size="xs" c="dimmed">
          Local time. <span className={classes.dragHint}>{!isTable && 'Drag across the chart to zoom in.'}</span>
        </Text>
        <Anchor component="button" type="button" size="xs" onClick={toggle}>
          {isTable ? 'Show as a chart' : 'Show as a table'}
        </Anchor>
      </Group>
    </figure>
  )
}

function Figures({ label, timeline: { starts, stepMs, series, unit, shape }, onZoom }: Props) {
  const rows = starts.map((start, index) => ({ start, values: series.map(({ values }) => values[index] ?? null) }))
  // A measurement of zero says something, and a count of zero does not.
  const isTelling = (value: number | null) => (shape === 'lines' ? value !== null : !!value)
  return (
    <div className={classes.figures} role="group" aria-label={`${label}, as a table`} tabIndex={0}>
      <Table stickyHeader verticalSpacing={4} captionSide="bottom">
        <Table.Caption>Times with nothing to count are left out.</Table.Caption>
        <Table.Thead>
          <Table.Tr>
            {['From', ...series.map(({ name }) => name)].map((name) => (
              <Table.Th key={name} scope="col">
                {name}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows
            .filter(({ values }) => values.some(isTelling))
            .map(({ start, values }) => (
              <Table.Tr key={start}>
                <Table.Th scope="row">
                  <Anchor
                    component="button"
                    type="button"
                    size="sm"
                    onClick={() => onZoom(new Date(start), new Date(start + stepMs))}
                  >
                    {moment(new Date(start))}
                  </Anchor>
                </Table.Th>
                {values.map((value, column) => (
                  <Table.Td key={column}>{written(value, unit)}</Table.Td>
                ))}
              </Table.Tr>
            ))}
        </Table.Tbody>
      </Table>
    </div>
  )
}
