/** The drawing half of `TimeChart`, which loads it on use. */

import 'uplot/dist/uPlot.min.css'

import { useComputedColorScheme } from '@mantine/core'
import { useElementSize } from '@mantine/hooks'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import Plot from 'uplot'

import { moment, number } from './format'
import type { Tone } from './Status'
import classes from './TimeChart.module.css'

export interface Timeline {
  /** Of each bar, in milliseconds. */
  starts: number[]
  stepMs: number
  /** From the bottom up. Each has a value for every start. */
  series: { name: string; tone: Tone; values: number[] }[]
}

interface Props {
  label: string
  timeline: Timeline
  onZoom: (since: Date, until: Date) => void
}

const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat()
const compact = new Intl.NumberFormat('en', { notation: 'compact' })

function tick(milliseconds: number) {
  const time = new Date(milliseconds)
  const isMidnight = time.getHours() === 0 && time.getMinutes() === 0
  return time.toLocaleString(
    'en',
    isMidnight ? { month: 'short', day: 'numeric' } : { timeStyle: 'short', hourCycle: 'h23' },
  )
}

/** Each series is drawn up to its running total, and so the uppermost first. */
function stacked({ starts, series }: Timeline) {
  let below = starts.map(() => 0)
  const layers = series.map(({ tone, values }) => {
    below = below.map((sum, index) => sum + (values[index] ?? 0))
    return { tone, tops: below }
  })
  return layers.reverse()
}

function draw(host: HTMLElement, timeline: Timeline, options: Pick<Plot.Options, 'width' | 'height' | 'hooks'>) {
  const { starts, stepMs } = timeline
  const first = starts[0] ?? 0
  const layers = stacked(timeline)
  // A canvas knows nothing of CSS variables.
  const style = getComputedStyle(host)
  const axis = { stroke: style.color, font: `12px ${style.fontFamily}`, ticks: { show: false } }
  const paths = Plot.paths.bars?.({ size: [0.8, 48] })
  return new Plot(
    {
      ...options,
      ms: 1,
      padding: [8, 24, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 6 } },
      scales: {
        x: { range: [first, first + starts.length * stepMs] },
        y: { range: (_, __, most) => [0, Math.max(4, most * 1.05)] },
      },
      axes: [
        { ...axis, size: 28, space: 80, grid: { show: false }, values: (_, times) => times.map(tick) },
        {
          ...axis,
          size: 40,
          incrs: WHOLE_STEPS,
          grid: { stroke: style.getPropertyValue('--line'), width: 1 },
          values: (_, counts) => counts.map((count) => compact.format(count)),
        },
      ],
      series: [
        {},
        ...layers.map(({ tone }) => ({
          paths,
          width: 0,
          fill: style.getPropertyValue(`--bar-${tone}`),
          points: { show: false },
        })),
      ],
    },
    [starts.map((start) => start + stepMs / 2), ...layers.map(({ tops }) => tops)],
    host,
  )
}

export function TimePlot({ label, timeline, onZoom }: Props) {
  const { ref: frame, width, height } = useElementSize<HTMLDivElement>()
  const host = useRef<HTMLDivElement>(null)
  const scheme = useComputedColorScheme()
  const [pointed, setPointed] = useState<number>()

  const zoom = useEffectEvent((plot: Plot) => {
    const { left, width: span } = plot.select
    if (span === 0) return
    const { starts, stepMs } = timeline
    const [from = 0, to = 0] = [left, left + span].map((position) => starts[plot.posToIdx(position)])
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false)
    onZoom(new Date(from), new Date(to + stepMs))
  })

  useEffect(() => {
    if (!host.current || width === 0) return
    const hooks = {
      setCursor: [({ cursor }: Plot) => setPointed(cursor.idx ?? undefined)],
      setSelect: [(plot: Plot) => zoom(plot)],
    }
    const plot = draw(host.current, timeline, { width, height, hooks })
    return () => plot.destroy()
  }, [timeline, width, height, scheme])

  return (
    <div ref={frame} className={classes.plot} role="img" aria-label={label}>
      <div ref={host} />
      {pointed !== undefined && <Readout timeline={timeline} index={pointed} />}
    </div>
  )
}

function Readout({ timeline: { starts, series }, index }: { timeline: Timeline; index: number }) {
  const start = starts[index]
  if (start === undefined) return null
  const position = (index + 0.5) / starts.length
  // The axis and the padding take 40 and 24 pixels.
  const left = `calc(40px + (100% - 64px) * ${position})`
  return (
    <div className={classes.readout} style={{ left, translate: position < 0.5 ? '16px' : 'calc(-100% - 16px)' }}>
      <strong>{moment(new Date(start))}</strong>
      {series.map(({ name, tone, values }) => (
        <div key={name}>
          <span className={classes.key} data-tone={tone}>
            {name}
          </span>
          {number(values[index] ?? 0)}
        </div>
      ))}
    </div>
  )
}
