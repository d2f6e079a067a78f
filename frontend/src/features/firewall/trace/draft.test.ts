import { expect, test } from 'vitest'

import { type Draft, firstDraft, requestOf } from './draft'

const requestWith = (part: Partial<Draft>) => requestOf({ ...firstDraft('example.com', {}, 'Loom/1'), ...part })

test('headers that were copied from a browser are taken as the edge would join them', () => {
  const headers = 'Host: example.com\r\nCookie: a=1\n\ncookie: b=2\nX-Time : 10:30 \nX-Time: 11:00\nconstructor:'
  expect(requestWith({ headers }).headers).toEqual({ cookie: 'a=1; b=2', 'x-time': '10:30, 11:00', constructor: '' })
})

test('the path stays as it was written, so that its normalization shows', () => {
  expect(requestWith({ url: ' example.com//a/../b?to=http://c ' }).url).toBe('https://example.com//a/../b?to=http://c')
})

test('a place is read as people write it', () => {
  expect(requestWith({ asn: 'as64496', country: 'pt', score: '0' }).context).toEqual({
    asn: 64496,
    geoloc: { iso_code: 'PT' },
    threat_score: 0,
  })
})

test.each([
  [{ headers: 'Accept: */*\n\nGET / HTTP/1.1' }, 'Line 3 is not a header'],
  [{ asn: '1e3' }, 'whole number'],
  [{ country: 'Portugal' }, 'two-letter code'],
])('%j is refused', (part, cause) => {
  expect(() => requestWith(part)).toThrow(cause)
})
