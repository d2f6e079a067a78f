import { expect, test } from 'vitest'

import { blank, bodyOf, fitted } from './draft'

test.each([
  ['192.0.2.1:22', { origin_direct: ['tcp://192.0.2.1:22'] }],
  [' udp://192.0.2.1:22,\n[2001:db8::a]:22\n', { origin_direct: ['tcp://192.0.2.1:22', 'tcp://[2001:db8::a]:22'] }],
  ['[2001:db8::a]:22', { origin_direct: ['tcp://[2001:db8::a]:22'] }],
  ['1.example.net:20-29', { origin_dns: { name: '1.example.net' }, origin_port: '20-29' }],
])('the origins %j become the right fields', (origins, fields) => {
  expect(bodyOf({ ...blank, origins })).toMatchObject(fields)
})

test('UDP keeps only the choices that it has', () => {
  const draft = { ...blank, transport: 'udp', tls: 'full' } as const
  expect(fitted({ ...draft, proxy_protocol: 'v1' })).toMatchObject({ tls: 'off', proxy_protocol: 'off' })
  expect(fitted({ ...draft, proxy_protocol: 'v2' }).proxy_protocol).toBe('v2')
})
