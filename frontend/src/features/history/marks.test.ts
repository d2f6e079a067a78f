import { expect, test } from 'vitest'

import { marks } from './marks'

test.each([
  ['192.0.2.1', '192.0.2.2', '192.0.2.1', '192.0.2.2'],
  ['ip.src eq ::1 and ssl', 'ip.src ne ::1 and ssl', 'eq', 'ne'],
  ['a a', 'a a a', '', ' a'],
  ['', '😀', '', '😀'],
])('from “%s” to “%s” the words that differ are marked', (before, after, ...differing) => {
  const sides = marks(before, after)
  expect(sides.map((side) => side.differing)).toEqual(differing)
  expect(sides.map((side) => side.head + side.differing + side.tail)).toEqual([before, after])
})

test('only what both sides share is left out of a long text', () => {
  const filler = 'same '.repeat(1000)
  const [, after] = marks(`${filler}a ${filler}b ${filler}`, `${filler}c ${filler}d ${filler}`)
  expect(after.differing).toBe(`c ${filler}d`)
  expect(after.head.length + after.tail.length).toBeLessThan(250)
})
