import { ApiError } from '@/api/errors'
import type { components } from '@/api/schema.gen'
import { textParam } from '@/ui/search'

type TracedRequest = components['schemas']['TracedRequestRequest']

/** What a link, such as an event's, may fill in. */
type TraceSearch = Partial<Record<'method' | 'url' | 'ip' | 'country' | 'asn' | 'user_agent', string>>

export const readTraceSearch = (params: Record<string, unknown>): TraceSearch => ({
  method: textParam(params.method),
  url: textParam(params.url),
  ip: textParam(params.ip),
  country: textParam(params.country),
  asn: textParam(params.asn),
  user_agent: params.user_agent === '' ? '' : textParam(params.user_agent),
})

export interface Draft extends Record<
  'method' | 'url' | 'headers' | 'body' | 'ip' | 'country' | 'asn' | 'score',
  string
> {
  hasClearance: boolean
}

/** With a browser's headers, since some managed rules mind their absence. */
export function firstDraft(host: string, search: TraceSearch, ownAgent: string): Draft {
  const { method = 'GET', url = `https://${host}/`, ip = '', country = '', asn = '', user_agent = ownAgent } = search
  const headers = [...(user_agent ? [`User-Agent: ${user_agent}`] : []), 'Accept: */*'].join('\n')
  return { method, url, headers, body: '', ip, country, asn, score: '', hasClearance: false }
}

/** They follow from the URL and the body, but come along with headers that are copied from a browser. */
const IMPLIED = ['host', 'content-length', 'transfer-encoding']

const refusal = (pointer: string, message: string) => new ApiError(0, [{ pointer, message }])

function headersOf(text: string) {
  const headers = new Map<string, string>()
  for (const [index, line] of text.split('\n').entries()) {
    if (line.trim() === '') continue
    const [, given, value = ''] = /^\s*([^\s:]+)\s*:(.*)$/s.exec(line) ?? []
    if (!given) throw refusal('/headers', `Line ${index + 1} is not a header such as “Accept: text/html”.`)
    const name = given.toLowerCase()
    if (IMPLIED.includes(name)) continue
    const earlier = headers.get(name)
    headers.set(name, [earlier ?? [], value.trim()].flat().join(name === 'cookie' ? '; ' : ', '))
  }
  return Object.fromEntries(headers)
}

function wholeNumber(text: string, pointer: string) {
  if (text.trim() === '') return undefined
  if (!/^\d{1,10}$/.test(text.trim())) throw refusal(pointer, 'This must be a whole number.')
  return Number(text)
}

/** Throws an `ApiError` that points at the field at fault. */
export function requestOf(draft: Draft): TracedRequest {
  const url = draft.url.trim()
  const country = draft.country.trim().toUpperCase()
  if (!/^([A-Z]{2})?$/.test(country)) throw refusal('/context/geoloc', 'This must be a two-letter code, such as PT.')
  return {
    method: draft.method,
    url: /^\w+:\/\//.test(url) ? url : `https://${url}`,
    headers: headersOf(draft.headers),
    body: draft.body ? { plain_text: draft.body } : undefined,
    context: {
      ip: draft.ip.trim() || undefined,
      asn: wholeNumber(draft.asn.replace(/^\s*AS/i, ''), '/context/asn'),
      geoloc: country ? { iso_code: country } : undefined,
      threat_score: wholeNumber(draft.score, '/context/threat_score'),
      skip_challenge: draft.hasClearance || undefined,
    },
  }
}
