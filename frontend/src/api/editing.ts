/**
 * Keeps a form from overwriting what somebody else saved while it was open.
 *
 * Most forms take their object from a list, which has no ETags, and polling would renew a tag behind the form's back.
 * So a form notes what the page had read when editing began. Its write reads the object again, stops if a field that
 * it sends has changed since, and otherwise goes out with that reading's ETag as `If-Match`.
 */

/** The code of that refusal, which is not one of the API's. */
export const OVERTAKEN = -1
const MOST_REMEMBERED = 10_000
const MOST_TRIES = 4

type Fields = Record<string, unknown>
type Send = (request: Request) => Promise<Response>

interface Reading {
  fields: Fields
  etag: string | null
}

/** By path, the oldest first. */
const readings = new Map<string, Reading>()

export interface Editing {
  seen: Map<string, Reading>
  /** Once warned, its author may overwrite. */
  state: 'open' | 'warned' | 'saved'
}

let submitted: Editing | undefined

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

function remember(path: string, reading: Reading) {
  readings.delete(path)
  readings.set(path, reading)
  if (readings.size > MOST_REMEMBERED) readings.delete(readings.keys().next().value ?? '')
}

export function noteAnswer(response: Response, envelope: unknown) {
  if (!isFields(envelope) || !response.url) return
  const { result } = envelope
  const path = new URL(response.url).pathname
  if (isFields(result)) remember(path, { fields: result, etag: response.headers.get('ETag') })
  const rows: unknown[] = Array.isArray(result) ? result : []
  for (const row of rows) {
    if (isFields(row) && typeof row.id === 'string') remember(`${path}/${row.id}`, { fields: row, etag: null })
  }
}

export const beginEditing = (): Editing => ({ seen: new Map(readings), state: 'open' })

/** The next write is this form's. */
export function submitEditing(editing: Editing) {
  submitted = editing
}

export function endEditing(editing: Editing | undefined) {
  if (submitted === editing) submitted = undefined
}

function changedAmong(sent: Fields, seen: Fields, present: Fields): string[] {
  return Object.entries(sent).flatMap(([name, value]) => {
    const [before, now] = [seen[name], present[name]]
    if (isFields(value) && isFields(before) && isFields(now)) return changedAmong(value, before, now)
    // A list may leave out what is long. Then only the time tells.
    if (before === undefined) return now !== undefined && seen.modified_on !== present.modified_on ? [name] : []
    return JSON.stringify(before) === JSON.stringify(now) ? [] : [name]
  })
}

function overtaken(names: string[]) {
  const what = names.length > 0 ? ` (${names.join(', ').replaceAll('_', ' ')})` : ''
  const message =
    `This was changed elsewhere while you were editing it${what}, so nothing was saved. ` +
    'Open it again to see the change, or save again to overwrite it.'
  return Response.json({ errors: [{ code: OVERTAKEN, message }] }, { status: 412 })
}

async function sendUnlessOvertaken(request: Request, seen: Reading, send: Send, tries = 1): Promise<Response> {
  const sent: unknown = await request
    .clone()
    .json()
    .catch(() => undefined)
  if (!isFields(sent)) return send(request)
  const current = await send(new Request(request.url))
  const etag = current.headers.get('ETag')
  const envelope: unknown = etag && (await current.json())
  if (!etag || !isFields(envelope) || !isFields(envelope.result)) return send(request)
  const present = envelope.result
  const changed = changedAmong(sent, seen.fields, present)
  if (changed.length > 0) return overtaken(changed)
  // Where a route writes other fields than it shows, any change counts.
  const isComparable = Object.keys(sent).some((name) => name in present)
  request.headers.set('If-Match', isComparable ? etag : (seen.etag ?? etag))
  const response = await send(request.clone())
  if (response.status !== 412) return response
  // It changed after that reading, but perhaps only in what the workers keep up to date.
  return isComparable && tries < MOST_TRIES ? sendUnlessOvertaken(request, seen, send, tries + 1) : overtaken([])
}

/** Sends a request, carefully if it is a form's edit that has no `If-Match` of its own. */
export async function sendEdit(request: Request, send: Send) {
  const editing = submitted
  if (!editing || !['PUT', 'PATCH'].includes(request.method)) return send(request)
  submitted = undefined
  const seen = editing.state === 'warned' ? undefined : editing.seen.get(new URL(request.url).pathname)
  const isGuarded = seen && !request.headers.has('If-Match')
  const response = await (isGuarded ? sendUnlessOvertaken(request, seen, send) : send(request))
  if (response.ok) editing.state = 'saved'
  if (response.status === 412) editing.state = 'warned'
  return response
}
