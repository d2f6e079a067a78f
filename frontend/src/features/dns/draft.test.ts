import { expect, test } from 'vitest'

import type { DnsRecord } from '@/api/types'

import { blankDraft, bodyOf, draftOf, withType } from './draft'
import { ttlChoices } from './ttl'

const record = (fields: Partial<DnsRecord>): DnsRecord => ({
  id: '1',
  zone_id: '2',
  zone_name: 'shop.test',
  name: 'www.shop.test',
  type: 'A',
  content: '127.0.0.1',
  proxiable: true,
  proxied: false,
  ttl: 1,
  settings: {},
  meta: {},
  comment: null,
  tags: [],
  created_on: '',
  modified_on: '',
  ...fields,
})

const opened = (fields: Partial<DnsRecord>) => draftOf(record(fields), 'shop.test')

test('settings that the form does not show survive an edit', () => {
  const settings = { origin_port: 3000, origin_tls_port: 8443, ipv4_only: true }
  expect(bodyOf(opened({ proxied: true, settings })).settings).toEqual(settings)
})

test('a port typed before the proxy was switched off is not sent', () => {
  const draft = { ...opened({ proxied: true, settings: { origin_port: 3000 } }), originPort: '4000', proxied: false }
  expect(bodyOf(draft).settings).toEqual({ origin_port: 3000 })
})

test('an emptied port returns to the default', () => {
  const draft = { ...opened({ proxied: true, settings: { origin_port: 3000 } }), originPort: '' }
  expect(bodyOf(draft).settings).toEqual({})
})

test('text keeps its spaces and quotes', () => {
  expect(bodyOf(opened({ type: 'TXT', content: ' "a" b ' })).content).toBe(' "a" b ')
})

test('a priority of zero is kept', () => {
  expect(bodyOf(opened({ type: 'MX', content: '.', priority: 0 }))).toMatchObject({ content: '.', priority: 0 })
})

test('a type without a form of its own is edited by its content', () => {
  expect(bodyOf(opened({ type: 'HINFO', content: '"a" "b"' }))).toMatchObject({ type: 'HINFO', content: '"a" "b"' })
})

test('a type that cannot be proxied is never sent as proxied', () => {
  const draft = withType({ ...blankDraft, name: '@', ttl: 600, values: { '/content': 'hello' } }, 'TXT')
  expect(bodyOf(draft)).toMatchObject({ proxied: false, ttl: 600, content: 'hello' })
})

test('every missing or non-numeric field is named at once', () => {
  const draft = { ...withType(blankDraft, 'SRV'), values: { '/data/port': '0x50' } }
  const problems = ['/name', '/data/port', '/data/target'].map((pointer) => ({ pointer }))
  return expect(Promise.resolve(draft).then(bodyOf)).rejects.toMatchObject({ problems })
})

test('an unusual TTL stays among the choices', () => {
  expect(ttlChoices(1234)).toContainEqual({ value: '1234', label: '1234 s' })
})
