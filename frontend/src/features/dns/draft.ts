/** A record as its form holds it, and the ways to and from the API's shape. */

import { ApiError, type Problem } from '@/api/errors'
import type { DnsRecord, RecordBody } from '@/api/types'
import { relativeName } from '@/ui/names'

import { type Field, isProxiable, recordType } from './recordTypes'
import { AUTOMATIC_TTL } from './ttl'

export const ORIGIN_PORT = '/settings/origin_port'
export const FLATTEN = '/settings/flatten_cname'

export interface Draft {
  type: string
  name: string
  /** The type's own fields as typed, by pointer. */
  values: Partial<Record<string, string>>
  ttl: number
  proxied: boolean
  originPort: string
  flatten: boolean
  comment: string
  tags: string[]
  /** The settings as last saved. Those that the form does not show are sent back as they were. */
  savedSettings: RecordBody['settings']
}

export const blankDraft: Draft = {
  type: 'A',
  name: '',
  values: {},
  ttl: AUTOMATIC_TTL,
  proxied: true,
  originPort: '',
  flatten: false,
  comment: '',
  tags: [],
  savedSettings: {},
}

const dataKey = (field: Field) => field.pointer.slice('/data/'.length)

function storedValue(record: DnsRecord, field: Field) {
  if (field.pointer === '/content') return record.content
  return field.pointer === '/priority' ? record.priority : record.data?.[dataKey(field)]
}

export function draftOf(record: DnsRecord, zoneName: string): Draft {
  const { fields } = recordType(record.type)
  return {
    type: record.type,
    name: relativeName(record.name, zoneName),
    values: Object.fromEntries(fields.map((field) => [field.pointer, String(storedValue(record, field) ?? '')])),
    ttl: record.ttl,
    proxied: record.proxied,
    originPort: String(record.settings.origin_port ?? ''),
    flatten: record.settings.flatten_cname ?? false,
    comment: record.comment ?? '',
    tags: record.tags,
    savedSettings: record.settings,
  }
}

/** The content survives a change of type, for an address typed under the wrong one; other fields mean other things. */
export const withType = (draft: Draft, type: string): Draft => ({
  ...draft,
  type,
  values: { '/content': draft.values['/content'] },
  savedSettings: {},
})

export const valueOf = (draft: Draft, field: Field) => draft.values[field.pointer] ?? field.initial ?? ''

export const isProxied = (draft: Draft) => draft.proxied && isProxiable(draft.type)

export const canFlatten = (draft: Draft) => draft.type === 'CNAME' && !draft.proxied

/** Refuses only what cannot be put into a request: the API is the judge of everything else. */
export function bodyOf(draft: Draft): RecordBody {
  const problems: Problem[] = []
  const toNumber = (pointer: string, text: string) => {
    if (!/^-?\d+(\.\d+)?$/.test(text)) problems.push({ pointer, message: 'Enter a number.' })
    return Number(text)
  }
  const body: RecordBody = {
    type: draft.type,
    name: draft.name.trim(),
    ttl: isProxied(draft) ? AUTOMATIC_TTL : draft.ttl,
    proxied: isProxied(draft),
    comment: draft.comment.trim() || null,
    tags: draft.tags,
    settings: { ...draft.savedSettings },
  }
  if (!body.name) problems.push({ pointer: '/name', message: 'Enter a name, or @ for the domain itself.' })

  for (const field of recordType(draft.type).fields) {
    // Spaces around a TXT value are part of it.
    const text = draft.type === 'TXT' ? valueOf(draft, field) : valueOf(draft, field).trim()
    if (!text && !field.isOptional) problems.push({ pointer: field.pointer, message: 'This is required.' })
    else if (field.pointer === '/content') body.content = text
    else if (field.pointer === '/priority') body.priority = toNumber(field.pointer, text)
    else body.data = { ...body.data, [dataKey(field)]: field.kind === 'number' ? toNumber(field.pointer, text) : text }
  }

  const port = draft.originPort.trim()
  if (isProxied(draft))
    body.settings = { ...body.settings, origin_port: port ? toNumber(ORIGIN_PORT, port) : undefined }
  if (canFlatten(draft)) body.settings = { ...body.settings, flatten_cname: draft.flatten }
  if (problems.length > 0) throw new ApiError(0, problems)
  return body
}

/** The fields on show, beside which an error can go. */
export const shownPointers = (draft: Draft) => [
  ...['/type', '/name', '/ttl', '/comment', '/tags'],
  ...recordType(draft.type).fields.map((field) => field.pointer),
  ...(isProxied(draft) ? ['/proxied', ORIGIN_PORT] : []),
  ...(canFlatten(draft) ? [FLATTEN] : []),
]
