import { expect, test } from 'vitest'

import { configurationOf, nameOfTarget } from './targets'

test.each([
  [' 192.0.2.0/24 ', 'ip', '192.0.2.0/24'],
  ['fe80::1', 'ip', 'fe80::1'],
  ['as 64496', 'asn', 'as64496'],
  ['64496', 'asn', '64496'],
  ['AS', 'country', 'AS'],
  ['T1', 'country', 'T1'],
  ['United Kingdom', 'country', 'United Kingdom'],
])('%j is sent as a target of the kind %s', (typed, target, value) => {
  expect(configurationOf(typed)).toEqual({ target, value })
})

test('a country is named beside its code', () => {
  expect(nameOfTarget({ target: 'country', value: 'pt' })).toBe('Portugal (PT)')
})
