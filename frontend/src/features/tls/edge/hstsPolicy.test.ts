import { expect, test } from 'vitest'

import { ageOptions, bindsMore, type Policy, summaryOf } from './hstsPolicy'

const day: Policy = { enabled: true, max_age: 86_400, include_subdomains: false, preload: false, nosniff: false }

test('only a change that holds browsers to more needs the warning', () => {
  const changes = [{ max_age: 86_401 }, { include_subdomains: true }, { preload: true }]
  for (const change of changes) {
    expect(bindsMore({ ...day, ...change }, day)).toBe(true)
    expect(bindsMore(day, { ...day, ...change })).toBe(false)
  }
  expect(bindsMore(day, { ...day, enabled: false })).toBe(true)
  expect(bindsMore({ ...day, max_age: 0, include_subdomains: true }, day)).toBe(false)
  expect(bindsMore({ ...day, nosniff: true }, day)).toBe(false)
})

test('a max age that was set by the API is on offer as it is', () => {
  expect(ageOptions(5400)).toContainEqual({ value: '5400', label: '90 minutes' })
})

test('the summary leaves out what is not sent', () => {
  expect(summaryOf({ ...day, include_subdomains: true })).toBe('On for 1 day · with subdomains')
  expect(summaryOf({ ...day, enabled: false, preload: true, nosniff: true })).toBe('Off · no-sniff header')
})
