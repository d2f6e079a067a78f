import { expect, test } from 'vitest'

import { type Finding, ofCertificates, ofEdges, ofSettings, ofTraffic } from './findings'

const said = (findings: Finding[]) => findings.map(({ tone, title }) => `${tone}: ${title}`)

test.each([
  [{ 200: 1, 500: 9 }, 0, false, []],
  [{ 200: 1000, 500: 40 }, 0, false, []],
  [{ 200: 80, 500: 15, 521: 5 }, 0, false, ['bad: 20% of requests fail']],
  [{ 200: 80, 500: 5, 521: 15 }, 0, false, ['bad: Your origin refuses connections']],
  [{ 503: 50 }, 0, true, []],
  [{ 503: 50 }, 0, false, ['bad: 100% of requests fail']],
  [
    { 403: 980, 522: 20 },
    980,
    false,
    [expect.stringContaining('in time'), 'warning: The firewall stops 98% of requests'],
  ],
  [{}, 0, false, []],
])(
  'traffic with the statuses %o and %i threats',
  (http_status: Record<string, number>, threats, isClosed, expected) => {
    const all = Object.values(http_status).reduce((sum, times) => sum + times, 0)
    expect(said(ofTraffic({ requests: { all, http_status }, threats: { all: threats } }, isClosed))).toEqual(expected)
  },
)

test('an edge that is catching up is no fault, and losing all is worse than losing one', () => {
  const judged = (...states: ('serving' | 'waiting' | 'offline')[]) =>
    ofEdges(states.map((state) => ({ name: 'edge', state }))).map(({ tone }) => tone)
  expect([judged('waiting'), judged('serving', 'offline'), judged('offline'), judged()]).toEqual([
    [],
    ['warning'],
    ['bad'],
    ['bad'],
  ])
})

test('of many certificates, the one that ends first is named', () => {
  const uploaded = ['2031-01-01', '2030-01-20', '2030-01-04'].map((expires_on) => ({ hosts: [expires_on], expires_on }))
  expect(ofCertificates([], uploaded, new Date('2030-01-01'))).toMatchObject([
    { title: 'Uploaded certificate: Expires in 3 days', detail: 'For 2030-01-04. See to 1 other too.' },
  ])
})

test('HTTPS is suggested only where it can be had', () => {
  const plain = { ssl: 'off', alwaysUseHttps: 'off', isInMaintenance: false }
  expect(said(ofSettings(plain, true))).toEqual(['warning: Nothing is encrypted'])
  expect(said(ofSettings({ ...plain, ssl: 'strict' }, true))).toEqual(['info: Send every visitor to HTTPS'])
  expect(ofSettings(plain, false)).toEqual([])
})
