import createClient from 'openapi-fetch'

import { API_ROOT } from './curl'
import { noteAnswer, sendEdit } from './editing'
import { ApiError, Held, problemsOf } from './errors'
import { fetchWithProgress } from './longWork'
import { askForProof } from './proof'
import type { paths } from './schema.gen'
import { directToDraft } from './staging'
import type { ApiMessage } from './types'

/** How long a write may wait for the edges before it answers. */
const WAIT_SECONDS = 5

const cookie = (name: string) => new RegExp(`(?:^|; )${name}=([^;]+)`).exec(document.cookie)?.[1]
/** The name has the prefix where an edge serves the dashboard. Another host may then have set one without it. */
const csrfToken = () => cookie('__Host-csrftoken') ?? cookie('csrftoken')

/** After this long without a key or the pointer, polling no longer puts off an organization's idle timeout. */
const UNATTENDED_MS = 30_000
const PROOF_NEEDED = 9120

let lastInput = Date.now()

export function noteInput() {
  lastInput = Date.now()
}

async function needsProof(response: Response) {
  if (response.status !== 403 || !response.headers.get('Content-Type')?.includes('json')) return false
  const refusal: { json: () => Promise<{ errors?: ApiMessage[] }> } = response.clone()
  return (await refusal.json()).errors?.[0]?.code === PROOF_NEEDED
}

/** A sensitive act that is refused for lack of fresh proof is sent again once the user has given it. */
async function fetchWithProof(request: Request) {
  directToDraft(request)
  const response = await fetchWithProgress(request.clone())
  return (await needsProof(response)) && (await askForProof()) ? fetchWithProgress(request) : response
}

export const api = createClient<paths>({ baseUrl: API_ROOT, fetch: (request) => sendEdit(request, fetchWithProof) })

api.use({
  async onRequest({ request }) {
    if (Date.now() - lastInput > UNATTENDED_MS) request.headers.set('Selvedge-Unattended', '1')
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
  if (data !== undefined) {
    noteAnswer(response, data)
    return { data, headers: response.headers }
  }
  const heldId = response.headers.get('Selvedge-Held')
  if (heldId) throw new Held(heldId)
  // The API's own words here are meant for scripts.
  if (response.status === 401 && !/\/session(?!\/proof)/.test(response.url)) {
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
