import createClient from 'openapi-fetch'

import { API_ROOT } from './curl'
import { ApiError, problemsOf } from './errors'
import type { paths } from './schema.gen'
import type { ApiMessage } from './types'

/** How long a write may wait for the edges before it answers. */
const WAIT_SECONDS = 5

const csrfToken = () => /(?:^|; )csrftoken=([^;]+)/.exec(document.cookie)?.[1]

export const api = createClient<paths>({ baseUrl: API_ROOT })

api.use({
  async onRequest({ request }) {
    if (request.method === 'GET') return
    // Reading the session brings back a cookie that was cleared while this page stayed open.
    if (!csrfToken()) await api.GET('/session')
    request.headers.set('X-CSRFToken', csrfToken() ?? '')
    request.headers.set('Prefer', `wait=${WAIT_SECONDS}`)
  },
  onError: () => new ApiError(0, [{ message: 'Selvedge did not answer. Check your connection and try again.' }]),
})

interface Outcome<Data> {
  data?: Data
  /** A proxy in front of the API answers with text, not with an envelope. */
  error?: { errors?: ApiMessage[] } | string
  response: Response
}

export interface Answer<Data> {
  data: Data
  headers: Headers
}

/** A successful call's body and headers. Any other outcome is thrown as an `ApiError`. */
export async function answer<Data>(call: Promise<Outcome<Data>>): Promise<Answer<Data>> {
  const { data, error, response } = await call
  if (data !== undefined) return { data, headers: response.headers }
  // The API's own words here are meant for scripts.
  if (response.status === 401 && !response.url.endsWith('/session')) {
    throw new ApiError(401, [{ message: 'Your sign-in had expired. Try again.' }])
  }
  const problems = typeof error === 'object' ? problemsOf(error.errors ?? []) : []
  const fallback = { message: `Selvedge answered with HTTP status ${response.status}. Try again in a moment.` }
  throw new ApiError(response.status, problems.length > 0 ? problems : [fallback])
}

export const body = async <Data>(call: Promise<Outcome<Data>>) => (await answer(call)).data

export const result = async <Result>(call: Promise<Outcome<{ result: Result }>>) => (await body(call)).result

/** A result with its ETag, for a write that must not overwrite what its author never saw. */
export async function versioned<Result>(call: Promise<Outcome<{ result: Result }>>) {
  const { data, headers } = await answer(call)
  // A proxy that compresses the answer weakens its ETag, and If-Match takes only strong ones.
  return { result: data.result, etag: headers.get('ETag')?.replace(/^W\//, '') }
}
