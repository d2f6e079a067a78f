import { afterEach, expect, test, vi } from 'vitest'

import { endOfDay, localDay } from './terms'

afterEach(() => vi.unstubAllEnvs())

test.each([
  ['Pacific/Kiritimati', '2031-03-09T09:59:59.000Z'],
  ['America/Los_Angeles', '2031-03-10T06:59:59.000Z'],
])('access lasts through the last day in %s, and that day is shown again', (timeZone, end) => {
  vi.stubEnv('TZ', timeZone)
  expect(endOfDay('2031-03-09')).toBe(end)
  expect(localDay(new Date(end))).toBe('2031-03-09')
})

test('access given until the giver’s own last day ends when theirs does', () => {
  const own = new Date(2031, 2, 9, 12).toISOString()
  expect(endOfDay('2031-03-09', own)).toBe(own)
  expect(endOfDay('2031-03-08', own)).toBe(endOfDay('2031-03-08'))
})

test('an empty day means no end', () => {
  expect(endOfDay('')).toBeNull()
})
