import { expect, test } from 'vitest'

import { lineAtFault } from './zoneFile'

test.each(['\n', '\r\n'])('the refused line is found in a file with %j line ends', async (end) => {
  expect(await lineAtFault(new Blob([['one', '', 'three'].join(end)]), 'line 3: bad')).toBe('three')
})

test('a refusal that names no line quotes none', async () => {
  expect(await lineAtFault(new Blob(['one']), 'The file is too large.')).toBeUndefined()
})
