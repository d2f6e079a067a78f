import { expect, test } from 'vitest'

import { differences } from './differences'

test('what changed comes first, and what is empty on both sides is left out', () => {
  const before = { comment: '', name: 'www', proxied: false, settings: {}, tags: [] }
  expect(differences(before, { ...before, proxied: true, settings: { origin_port: 81 } })).toEqual([
    { field: 'proxied', before: 'no', after: 'yes', isChanged: true },
    { field: 'settings', before: undefined, after: 'origin_port: 81', isChanged: true },
    { field: 'name', before: 'www', after: 'www', isChanged: false },
  ])
})
