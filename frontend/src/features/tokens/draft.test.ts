import { expect, test } from 'vitest'

import type { Token } from '@/api/types'

import { ACCOUNT, bodyOf, draftOf, ZONE } from './draft'

test('a token made through the API survives an edit unchanged', () => {
  const given = {
    name: 'certbot',
    record_limits: [{ name: '_acme-challenge.*', types: ['CNAME', 'TXT'] }],
    condition: { request_ip: { in: ['192.0.2.0/24', '2001:db8::/32'], not_in: ['192.0.2.9/32'] } },
    not_before: '2030-01-01T05:20:00.123450Z',
    expires_on: '2031-01-01T05:20:00.123450Z',
    status: 'disabled',
  } satisfies Partial<Token>
  const resources = { [`${ACCOUNT}.a1`]: { [`${ZONE}.*`]: '*' }, [`${ZONE}.b2`]: '*' }
  const token: Token = {
    ...given,
    id: 'c3',
    policies: [{ id: 'd4', effect: 'deny', permission_groups: [{ id: 'e5', name: 'DNS Write' }], resources }],
    issued_on: given.not_before,
    modified_on: given.not_before,
    last_used_on: null,
  }
  expect(bodyOf(draftOf(token))).toEqual({
    ...given,
    policies: [{ effect: 'deny', permission_groups: [{ id: 'e5' }], resources }],
  })
})
