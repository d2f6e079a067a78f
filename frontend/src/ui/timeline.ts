/** What `TimeChart` shows, and the arithmetic of drawing it. */

import type { Tone } from './Status'
import type { Unit } from './units'

export interface Series {
  name: string
  tone: Tone
  /** One for every start. Null where there was nothing to measure. */
  values: (number | null)[]
  /** Of the whole period, if that is not their sum. */
  total?: number | null
}

export interface Timeline {
  /** Of each step, in milliseconds. */
  starts: number[]
  stepMs: number
  /** Bars are stacked, from the bottom up. */
  series: Series[]
  shape?: 'bars' | 'lines'
  /** Whether the series' totals are also shown added up. */
  showsSum?: boolean
  /** Without one, the values are counts. */
  unit?: Unit
}

/** Something that happened at one moment. */
export interface Mark {
  id: string
  time: number
  label: string
}

export interface Marking {
  /** What one is called, such as "change". */
  noun: string
  marks: Mark[]
  onOpen: (marks: Mark[]) => void
}

export const totalOf = ({ values, total }: Series) =>
  total === undefined ? values.reduce<number>((sum, value) => sum + (value ?? 0), 0) : total

/** Bars are drawn up to their running total, and so the uppermost first. */
export function layersOf({ starts, series, shape }: Timeline) {
  if (shape === 'lines') return series.map(({ tone, values }) => ({ tone, tops: values })).reverse()
  let below = starts.map(() => 0)
  const layers = series.map(({ tone, values }) => {
    below = below.map((sum, index) => sum + (values[index] ?? 0))
    return { tone, tops: below }
  })
  return layers.reverse()
}

/** The indexes of values that have no neighbour to draw a line to. */
export const loneValues = (values: (number | null)[]) =>
  [...values.keys()].filter((at) => values[at] !== null && (values[at - 1] ?? values[at + 1] ?? null) === null)

/** Marks that would be closer than `gap` share a pin. It and their positions are shares of the period. */
export function pinsOf({ starts, stepMs }: Pick<Timeline, 'starts' | 'stepMs'>, marks: Mark[], gap: number) {
  const pins: { position: number; marks: [Mark, ...Mark[]] }[] = []
  for (const mark of marks.toSorted((one, other) => one.time - other.time)) {
    const position = (mark.time - (starts[0] ?? 0)) / (starts.length * stepMs)
    if (position < 0 || position > 1) continue
    const last = pins.at(-1)
    if (last && position - last.position < gap) last.marks.push(mark)
    else pins.push({ position, marks: [mark] })
  }
  return pins
}
