import { expect, test } from 'vitest'

import { eventQuery, isNarrowed, readEventFilter } from './filter'

const queryFor = (params: Record<string, string>) => eventQuery(readEventFilter(params))

test.each([
  '8f1e2d3c4b5a6978',
  '8f1e2d3c4b5a6978-edge-1',
  'Ray ID: 8f1e2d3c4b5a6978',
  'cf-ray: 8f1e2d3c4b5a6978-edge-1',
  'www.example.com · Ray ID 8f1e2d3c4b5a6978-edge-1 · Selvedge',
])('the id in %j is looked for whatever else is chosen', (search) => {
  expect(queryFor({ search, range: '30m', action: 'log', path: '/' })).toEqual({ ray_id: '8f1e2d3c4b5a6978' })
})

test.each<readonly [string, object]>([
  ['192.0.2.7', { client_ip: '192.0.2.7' }],
  ['2001:DB8::1', { client_ip: '2001:DB8::1' }],
  ['as64496', { asn: 64496 }],
  ...['127.1', '192.0.2.256', 'cafe', 'a:b', '/files/8f1e2d3c4b5a6978'].map(
    (text) => [text, { 'path.contains': text }] as const,
  ),
])('a search for %j asks for %j', (search, wanted) => {
  expect(queryFor({ search })).toEqual({ since: '-1440', ...wanted })
})

test('the three challenges are one choice, and a chosen period replaces the range', () => {
  expect(
    queryFor({ action: 'challenge', range: '7d', since: '2026-03-01T10:00Z', until: '2026-03-01T11:00Z' }),
  ).toEqual({
    action: ['challenge', 'js_challenge', 'managed_challenge'],
    since: '2026-03-01T10:00:00.000Z',
    until: '2026-03-01T11:00:00.000Z',
  })
})

test('a link with nonsense in it shows everything, and one without a user agent does not', () => {
  const nonsense = {
    range: 'constructor',
    since: '2026-03-02',
    until: '2026-03-01',
    asn: '0',
    client_ip: 'x',
    rule_id: '1',
  }
  expect(queryFor(nonsense)).toEqual({ since: '-1440' })
  expect(isNarrowed(readEventFilter(nonsense))).toBe(false)
  expect(isNarrowed(readEventFilter({ user_agent: '' }))).toBe(true)
})
