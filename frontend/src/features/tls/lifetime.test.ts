import { expect, test } from 'vitest'

import { expiryOf } from './lifetime'

const now = new Date(2030, 0, 15, 12)

test.each([
  [-24, 'bad', 'Expired Jan 14, 2030'],
  [0, 'bad', 'Expired Jan 15, 2030'],
  [0.5, 'warning', 'Expires within the hour'],
  [47, 'warning', 'Expires in 47 hours'],
  [30 * 24 - 1, 'warning', 'Expires in 29 days'],
  [30 * 24, 'good', 'Expires Feb 14, 2030'],
])('with %d hours left, the tone is %s: %s', (hours, tone, label) => {
  expect(expiryOf(new Date(now.getTime() + hours * 3_600_000), now)).toEqual({ tone, label })
})
