import { number } from './format'

/** How a chart writes its values. */
export interface Unit {
  write: (value: number) => string
  /** On the axis, where there is room for about six characters. */
  brief?: (value: number) => string
  /** The axis reaches at least this far. */
  reach: number
}

const compact = new Intl.NumberFormat('en', { notation: 'compact' })
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 })

export const counts: Unit = { write: number, brief: (value) => compact.format(value), reach: 4 }

/** In powers of 1,000, as traffic is sold. */
export const bytes: Unit = {
  write(value) {
    const near = Number(value.toPrecision(3))
    const names = ['B', 'kB', 'MB', 'GB', 'TB', 'PB']
    const power = names.findLastIndex((_, index) => index === 0 || near >= 1000 ** index)
    return `${rounded.format(near / 1000 ** power)} ${names[power] ?? ''}`
  },
  reach: 1000,
}

export const milliseconds: Unit = {
  write: (value) => (value < 999.5 ? `${rounded.format(value)} ms` : `${rounded.format(value / 1000)} s`),
  reach: 4,
}

/** Only none reads 0%, and only all 100%. */
export const percent: Unit = {
  write(value) {
    if (value > 0 && value < 0.1) return '<0.1%'
    return value > 99.9 && value < 100 ? '>99.9%' : `${value.toLocaleString('en', { maximumFractionDigits: 1 })}%`
  },
  reach: 100,
}

export const percentOf = (part: number, whole: number) => (whole > 0 ? (100 * part) / whole : null)

export const written = (value: number | null | undefined, unit = counts) =>
  typeof value === 'number' ? unit.write(value) : '–'
