import { expect, test } from 'vitest'

import { coverage, share } from './wording'

test('a share is never rounded to none or to all', () => {
  expect([0, 1, 1000, 1999, 2000].map((part) => share(part, 2000))).toEqual([
    '0%',
    'under 1%',
    '50%',
    'over 99%',
    '100%',
  ])
})

test('a sample that stands for more requests says so, with an estimate', () => {
  const sample = { since: '2026-03-01T10:00', until: '2026-03-01T11:00', stands_for: 40_000, changed_stands_for: 1200 }
  expect(coverage({ replayed: 2000, changed: 60, sample })).toMatch(
    /^They are a sample of 40,000 requests that arrived between .+ and .+, of which about 1,200 would change\.$/,
  )
  expect(coverage({ replayed: 40_000, changed: 60, sample: { ...sample, until: sample.since } })).toMatch(
    /^They arrived on Mar 1, 2026/,
  )
})
