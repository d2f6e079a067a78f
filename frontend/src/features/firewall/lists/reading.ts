/** Finds a list's items in a text file or a table. Whether each is valid is for the API to say. */

import type { Kind, Redirect } from './kinds'
import { readRedirects } from './readingRedirects'
import { readTable, refusal, type Row } from './table'

type PlainKind = Exclude<Kind, 'redirect'>

export interface Entry {
  line: number
  value: string
  comment: string
  /** Then `value` is its source. */
  redirect?: Redirect
}

export interface Reading {
  entries: Entry[]
  /** The lines above the first item that were taken for titles or column names. */
  headings: number[]
}

interface Columns {
  value: number
  /** Without names for the columns, whatever follows the value is its comment. */
  comment?: number
}

const MOST_BYTES = 16 * 1024 * 1024
const MOST_HEADINGS = 10

/** Loose on purpose: a mistyped item must be refused, not passed over as a heading. */
const shapes: Record<PlainKind, RegExp> = {
  ip: /^(?!\d\d?\.\d\d?\.\d{4})(?:\d+\.\d+\.|[\da-f]{4}:|[\da-f:]{0,39}::|(?:[\da-f]{1,4}:){3})[^\s,;|]*$/i,
  asn: /^(?:AS)?\d+$/i,
  hostname: /^[^\s,;|.]+(?:\.[^\s,;|.]+)+\.?$/,
}

const valueNames: Record<PlainKind, RegExp> = {
  ip: /^(?:(?:client|source|src) ?)?(?:ip(?:v[46])?(?: ?(?:address|range))?|address|cidr|network|range|prefix|value|item)(?:e?s)?$/,
  asn: /^(?:as(?:n| ?number)?|autonomous system(?: number)?|value|item)s?$/,
  hostname: /^(?:(?:url )?host(?: ?name)?|domain(?: name)?|fqdn|value|item)s?$/,
}
const COMMENT_NAME = /^(?:comment|description|note|remark|reason|label|name)s?$/

export async function textOf(file: Blob) {
  if (file.size > MOST_BYTES) throw new Error('The file has over 16 MiB. Add it in several parts.')
  const bytes = new Uint8Array(await file.arrayBuffer())
  const encoding = bytes[0] === 0xff ? 'utf-16le' : bytes[0] === 0xfe ? 'utf-16be' : 'utf-8'
  return new TextDecoder(encoding).decode(bytes)
}

/** A cell's first word, and what follows it, as in `192.0.2.7 # a scanner`. */
function parted(cell: string) {
  const [, value = '', rest = ''] = /^["']?((?:AS )?[^\s#;,|"']*)["']?[\s#;,|]*(.*)$/is.exec(cell) ?? []
  return [value.replace(' ', ''), rest] as const
}

function namedColumns({ cells }: Row, kind: PlainKind): Columns | undefined {
  const names = cells.map((cell) => cell.toLowerCase().replace(/[\s_-]+/g, ' '))
  const value = names.findIndex((name) => valueNames[kind].test(name))
  return value < 0 ? undefined : { value, comment: names.findIndex((name) => COMMENT_NAME.test(name)) }
}

function entryOf({ line, cells }: Row, columns: Columns, kind: PlainKind, delimiter: string): Entry {
  const [value, rest] = parted(cells[columns.value] ?? '')
  const later = cells.slice(columns.value + 1).filter(Boolean)
  const remarks = [rest, ...(columns.comment === undefined ? later : [cells[columns.comment]])].filter(Boolean)
  if (!value) throw refusal(line, `Column ${columns.value + 1}, which holds the items, is empty.`)
  if (kind === 'asn' && !shapes.asn.test(value)) throw refusal(line, `“${value.slice(0, 80)}” is not an AS number.`)
  const isMarked = cells[columns.value]?.includes('#')
  const next = rest === '' && columns.comment === undefined ? (later[0] ?? '') : rest
  const [second = ''] = next.replace(/^(?:[-–]|to\s)\s*/, '').split(/[\s,;|]/)
  if (!isMarked && shapes[kind].test(second)) {
    const range = kind === 'ip' ? ', and write a range as 192.0.2.0/24' : ''
    throw refusal(
      line,
      `${value} is followed by ${second}. Put each item on a line of its own${range}. A comment may start with #.`,
    )
  }
  const comment = remarks.join(delimiter === '\t' ? ' ' : `${delimiter} `)
  return { line, value, comment: comment.replace(/^#\s*/, '').replace(/\s+/g, ' ') }
}

/** Throws an error that names the line. */
export function readEntries(given: string, kind: Kind): Reading {
  if (kind === 'redirect') return readRedirects(given)
  const { rows, delimiter } = readTable(given, (cell) => shapes[kind].test(cell))

  const itemIn = ({ cells }: Row) => cells.findIndex((cell) => shapes[kind].test(parted(cell)[0]))
  const top = rows.slice(0, MOST_HEADINGS + 1)
  const start = Math.max(
    0,
    top.findIndex((row) => itemIn(row) >= 0),
  )
  const first = rows[start]
  if (!first || (rows.length === 1 && namedColumns(first, kind))) throw new Error('There are no items in it.')
  const header = rows.slice(0, start).findLast((row) => namedColumns(row, kind))
  const columns = (header && namedColumns(header, kind)) ?? { value: Math.max(0, itemIn(first)) }
  const headings = rows.slice(0, start).filter((row) => !header || row.line <= header.line)
  return {
    entries: rows.slice(headings.length).map((row) => entryOf(row, columns, kind, delimiter)),
    headings: headings.map(({ line }) => line),
  }
}
