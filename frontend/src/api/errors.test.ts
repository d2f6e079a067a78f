import { expect, test } from 'vitest'

import { answer } from './client'
import { ApiError, formErrors, problemsOf } from './errors'

test('the cause in an error chain is shown instead of its heading', () => {
  const error_chain = [{ code: 9005, message: 'Not an IPv4 address.' }]
  expect(
    problemsOf([{ code: 1004, message: 'DNS Validation Error', source: { pointer: '/content' }, error_chain }]),
  ).toEqual([{ message: 'Not an IPv4 address.', code: 9005, pointer: '/content' }])
})

test('a problem goes beside the field it names, or the field that holds it', () => {
  const error = new ApiError(400, [
    { pointer: '/tags/2', message: 'tags.2: Too long.' },
    { pointer: '/tags', message: 'Too many.' },
    { pointer: '/data/type', message: 'Unknown.' },
  ])
  expect(formErrors(error, ['/type', '/tags', '/data/type'])).toEqual({
    fields: { '/tags': 'Too long. Too many.', '/data/type': 'Unknown.' },
  })
})

test('a problem that names no field on show is not lost', () => {
  const error = new ApiError(400, [{ pointer: '/name_servers', message: 'One.' }, { message: 'Two.' }])
  expect(formErrors(error, ['/name'])).toEqual({ fields: {}, rest: 'One. Two.' })
})

test('an error page from a proxy becomes a plain message', async () => {
  const outcome = { error: '<h1>Bad gateway</h1>', response: new Response(null, { status: 502 }) }
  await expect(answer(Promise.resolve(outcome))).rejects.toThrow('HTTP status 502')
})
