import { expect, test } from 'vitest'

import type { Change, EdgeState } from '@/api/types'

import { parseLiveHeader, progressOf } from './progress'

function progress(status: Change['status'], states: EdgeState['state'][], live_after_ms: number | null = null) {
  const edges = states.map((state, index) => ({
    name: `edge-${index + 1}`,
    state,
    reason: state === 'refused' ? 'Too large.' : '',
  }))
  return progressOf({ status, edges, live_after_ms })
}

test('a change that every edge serves is good news, with its time', () => {
  expect(progress('live', ['serving', 'serving'], 23)).toEqual({
    tone: 'good',
    label: 'Live on 2 of 2 edges in 23 ms',
    exceptions: [],
  })
})

test('an offline edge is counted and named', () => {
  expect(progress('live', ['serving', 'offline'], 23)).toEqual({
    tone: 'warning',
    label: 'Live on 1 of 2 edges in 23 ms',
    exceptions: ['edge-2 is offline, and will get it on its return.'],
  })
})

test('a refusal gives the reason of the edge', () => {
  expect(progress('refused', ['serving', 'refused'])).toEqual({
    tone: 'bad',
    label: 'Live on 1 of 2 edges, refused by 1',
    exceptions: ['edge-2 refused it and serves the last good version: Too large.'],
  })
})

test.each([
  ['publishing', ['waiting', 'offline'], 'Not live on any edge yet'],
  ['publishing', [], 'No edge is in service'],
  ['refused', ['refused'], 'Refused'],
  ['live', [], 'Saved'],
] satisfies [Change['status'], EdgeState['state'][], string][])(
  'a change that is %s with edges %j is not called live',
  (status, states, label) => {
    expect(progress(status, states, 5).label).toBe(label)
  },
)

test('the Selvedge-Live header is read only when it is well formed', () => {
  expect(['2/3', null, '2', ''].map(parseLiveHeader)).toEqual([
    { serving: 2, total: 3 },
    undefined,
    undefined,
    undefined,
  ])
})

test('an edge that serves only a part of it says so', () => {
  const edges: Change['edges'] = [{ name: 'edge-1', state: 'serving', reason: 'It lacks HTTPS.' }]
  expect(progressOf({ status: 'live', edges, live_after_ms: 23 }).exceptions).toEqual(['edge-1: It lacks HTTPS.'])
})
