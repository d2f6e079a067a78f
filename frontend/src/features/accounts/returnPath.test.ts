import { expect, test } from 'vitest'

import { returnPath } from './returnPath'

test('signing in returns to the page and its query', () => {
  expect(returnPath('/zones/1/dns?search=a+b')).toBe('/zones/1/dns?search=a+b')
})

test.each([undefined, 'https://other.test', '//other.test', '/\\other.test', '/\t/other.test', '/sign-in?next=/'])(
  'signing in never leads to %j',
  (next) => {
    expect(returnPath(next)).toBe('/')
  },
)
