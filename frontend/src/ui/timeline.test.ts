import { expect, test } from 'vitest'

import { loneValues, pinsOf, totalOf } from './timeline'
import { bytes, milliseconds, percent } from './units'

test('close marks share a pin, and those outside the period get none', () => {
  const marks = [190, 99, 104, 100, 201, 106].map((time) => ({ id: `${time}`, time, label: '' }))
  const pins = pinsOf({ starts: [100, 150], stepMs: 50 }, marks, 0.05)
  expect(pins.map(({ position, marks }) => [position, ...marks.map(({ id }) => id)])).toEqual([
    [0, '100', '104'],
    [0.06, '106'],
    [0.9, '190'],
  ])
})

test('a measurement between two gaps gets a dot, even if it is zero', () => {
  expect(loneValues([0, null, 1, 0, null, 2, null])).toEqual([0, 5])
})

test('a total that is not known is not made up by adding', () => {
  const series = { name: '', tone: 'info' as const, values: [1, null, 2] }
  expect([totalOf(series), totalOf({ ...series, total: null })]).toEqual([3, null])
})

test('units round without reaching a thousand, none or all', () => {
  expect([0, 999, 999_600, 1_234_000_000].map(bytes.write)).toEqual(['0 B', '999 B', '1 MB', '1.23 GB'])
  expect([0.25, 999.7, 1500].map(milliseconds.write)).toEqual(['0.25 ms', '1 s', '1.5 s'])
  expect([0, 0.01, 33.33, 99.99, 100].map(percent.write)).toEqual(['0%', '<0.1%', '33.3%', '>99.9%', '100%'])
})
