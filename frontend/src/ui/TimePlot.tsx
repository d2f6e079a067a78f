/** The drawing half of `TimeChart`, which loads it on use. */

import 'uplot/dist/uPlot.min.css'

import { useComputedColorScheme } from '@mantine/core'
import { useElementSize, useWindowEvent } from '@mantine/hooks'
import { useEffect, useEffectEvent, useRef, useState } from 'react'
import Plot from 'uplot'

import { count, moment } from './format'
import classes from './TimeChart.module.css'
import { layersOf, loneValues, type Marking, pinsOf, type Timeline } from './timeline'
import { counts, written } from './units'

interface Props {
  label: string
  timeline: Timeline
  marking?: Marking
  onZoom: (since: Date, until: Date) => void
}

const AXIS_PX = 52
const PADDING_PX = 24
const PIN_PX = 28
const SPAN = `(100% - ${AXIS_PX + PADDING_PX}px)`
const WHOLE_STEPS = Array.from({ length: 15 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat()

const bars = Plot.paths.bars?.({ size: [0.8, 48] })

const leftAt = (position: number) => `calc(${AXIS_PX}px + ${SPAN} * ${position})`

function tick(milliseconds: number) {
  const time = new Date(milliseconds)
  const isMidnight = time.getHours() === 0 && time.getMinutes() === 0
  return time.toLocaleString(
    'en',
    isMidnight ? { month: 'short', day: 'numeric' } : { timeStyle: 'short', hourCycle: 'h23' },
  )
}

function lookOf(colour: string, tops: (number | null)[], shape: Timeline['shape']): Plot.Series {
  if (shape !== 'lines') return { paths: bars, width: 0, fill: colour, points: { show: false } }
  return { stroke: colour, width: 2, points: { show: false, filter: () => loneValues(tops), size: 6, fill: colour } }
}

function draw(host: HTMLElement, timeline: Timeline, options: Pick<Plot.Options, 'width' | 'height' | 'hooks'>) {
  const { starts, stepMs, shape, unit = counts } = timeline
  const first = starts[0] ?? 0
  const layers = layersOf(timeline)
  // A canvas knows nothing of CSS variables.
  const style = getComputedStyle(host)
  const axis = { stroke: style.color, font: `12px ${style.fontFamily}`, ticks: { show: false } }
  return new Plot(
    {
      ...options,
      ms: 1,
      padding: [8, PADDING_PX, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 6 } },
      scales: {
        x: { range: [first, first + starts.length * stepMs] },
        y: { range: (_, __, most) => [0, most <= unit.reach ? unit.reach : most * 1.05] },
      },
      axes: [
        { ...axis, size: 28, space: 80, grid: { show: false }, values: (_, times) => times.map(tick) },
        {
          ...axis,
          size: AXIS_PX,
          incrs: WHOLE_STEPS,
          grid: { stroke: style.getPropertyValue('--line'), width: 1 },
          values: (_, values) => values.map((value) => (unit.brief ?? unit.write)(value)),
        },
      ],
      series: [{}, ...layers.map(({ tone, tops }) => lookOf(style.getPropertyValue(`--bar-${tone}`), tops, shape))],
    },
    [starts.map((start) => start + stepMs / 2), ...layers.map(({ tops }) => tops)],
    host,
  )
}

export function TimePlot({ label, timeline: newest, marking, onZoom }: Props) {
  // Drawing newer figures would end a drag.
  const [dragged, setDragged] = useState<Timeline>()
  useWindowEvent('mouseup', () => setDragged(undefined))
  const timeline = dragged ?? newest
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
    <>
      {marking && width > 0 && <Pins timeline={timeline} marking={marking} width={width} />}
      <div ref={frame} className={classes.plot} role="img" aria-label={label}>
        <div ref={host} onMouseDown={({ button }) => button === 0 && setDragged(timeline)} />
        {pointed !== undefined && <Readout timeline={timeline} index={pointed} />}
      </div>
    </>
  )
}

function Pins({ timeline, marking, width }: { timeline: Timeline; marking: Marking; width: number }) {
  const pins = pinsOf(timeline, marking.marks, PIN_PX / (width - AXIS_PX - PADDING_PX))
  return pins.map(({ position, marks }) => {
    const [first] = marks
    const [amount, time] = [count(marks.length, marking.noun), moment(new Date(first.time))]
    const label = marks.length === 1 ? `${amount} on ${time}: ${first.label}` : `${amount} from ${time}`
    return (
      <div key={first.id} className={classes.pin} style={{ left: leftAt(position) }}>
        <button type="button" tabIndex={-1} aria-label={label} title={label} onClick={() => marking.onOpen(marks)}>
          {marks.length}
        </button>
      </div>
    )
  })
}

function Readout({ timeline: { starts, series, unit }, index }: { timeline: Timeline; index: number }) {
  const start = starts[index]
  if (start === undefined) return null
  // It keeps to the far side, where it neither hides the step nor leaves a narrow chart.
  const side = index < starts.length / 2 ? { right: PADDING_PX } : { left: AXIS_PX }
  return (
    <div className={classes.readout} style={side}>
      <strong>{moment(new Date(start))}</strong>
      {series.map(({ name, tone, values }) => (
        <div key={name}>
          <span className={classes.key} data-tone={tone}>
            {name}
          </span>
          {written(values[index], unit)}
        </div>
      ))}
    </div>
  )
}
