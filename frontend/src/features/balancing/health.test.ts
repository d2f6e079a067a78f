import { expect, test } from 'vitest'

import { balancerLook, failuresOf, originLook, poolLook, roundTrip } from './health'
import type { Sighting } from './queries'

const monitored = { enabled: true, monitor: 'id' }

const seen = (name: string, state: Sighting['state'], more: Partial<Sighting> = {}): Sighting => ({
  name,
  state,
  since: name,
  failure_reason: '',
  response_code: 0,
  rtt_ms: 0,
  outstanding_requests: 0,
  ...more,
})

test('edges that disagree are counted, and each reason is given once', () => {
  const refused = { failure_reason: 'Refused' }
  const sightings = [
    seen('c', 'unhealthy', refused),
    seen('b', 'failing', refused),
    seen('a', 'healthy', { rtt_ms: 4 }),
  ]
  expect(originLook(monitored, true, sightings).label).toBe('Down on 2 of 3 edges')
  expect(failuresOf(sightings)).toEqual([{ reason: 'Refused', edges: ['c', 'b'], since: 'b' }])
  expect(roundTrip(sightings)).toBe('4 ms')
})

test('nothing is called healthy without a check', () => {
  expect(originLook(monitored, true, [seen('a', 'unknown')]).label).toBe('No report yet')
  expect(originLook({ enabled: true, monitor: null }, true, [seen('a', 'unknown')]).label).toBe('Not monitored')
  expect(balancerLook({ enabled: true }, [poolLook(monitored)])).toBeUndefined()
  expect(balancerLook({ enabled: true }, [poolLook({ ...monitored, enabled: false })])?.label).toBe('No healthy pool')
})
