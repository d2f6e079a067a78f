/** Finds redirects in a table: in the order of Cloudflare's CSV files, or in the columns that a header names. */

import type { Redirect } from './kinds'
import type { Entry, Reading } from './reading'
import { readTable, refusal, type Row } from './table'

const SWITCHES = ['preserve_query_string', 'include_subdomains', 'subpath_matching', 'preserve_path_suffix'] as const
const COLUMNS = ['source_url', 'target_url', 'status_code', ...SWITCHES, 'comment'] as const
const MOST_HEADINGS = 10
const TARGET = /^https?:\/\/[^\s,;|]+$/i

type Column = (typeof COLUMNS)[number]

const otherNames: Partial<Record<Column, RegExp>> = {
  source_url: /^(?:source|from|old)(?:_(?:url|address))?$/,
  target_url: /^(?:target|to|new|destination)(?:_(?:url|address))?$/,
  status_code: /^(?:status|code)$/,
  comment: /^(?:comment|description|note)s?$/,
}

function columnNamed(cell: string) {
  const name = cell.toLowerCase().replace(/[\s_-]+/g, '_')
  return COLUMNS.find((column) => column === name || otherNames[column]?.test(name))
}

function entryOf({ line, cells }: Row, columns: readonly (Column | undefined)[]): Entry {
  const cell = (column: Column) => cells[columns.indexOf(column)] ?? ''
  const status = cell('status_code') || '301'
  if (!cell('target_url')) throw refusal(line, 'A source needs a target after it, with a comma between them.')
  if (!/^\d+$/.test(status) || cells.slice(columns.length).some(Boolean))
    throw refusal(line, 'These are not the columns of a redirect. An address with a comma needs quotation marks.')
  const redirect: Redirect = {
    source_url: cell('source_url'),
    target_url: cell('target_url'),
    status_code: Number(status),
  }
  for (const name of SWITCHES) {
    redirect[name] = /^(?:true|yes|1)$/i.test(cell(name))
    if (!redirect[name] && !/^(?:false|no|0|)$/i.test(cell(name))) throw refusal(line, `${name} is TRUE or FALSE.`)
  }
  return { line, value: redirect.source_url, comment: cell('comment').replace(/\s+/g, ' '), redirect }
}

/** Throws an error that names the line. */
export function readRedirects(text: string): Reading {
  const { rows } = readTable(text, (cell) => TARGET.test(cell))
  // Whatever has an address in it is an item, so that a mistyped one is refused and not passed over.
  const start = rows.slice(0, MOST_HEADINGS + 1).findIndex(({ cells }) => cells.some((cell) => /\/|\w\.\w/.test(cell)))
  if (start < 0) throw new Error('There are no redirects in it.')
  const headings = rows.slice(0, start)
  const named = headings.map(({ cells }) => cells.map(columnNamed))
  const columns = named.findLast((names) => names.includes('source_url') && names.includes('target_url')) ?? COLUMNS
  return { entries: rows.slice(start).map((row) => entryOf(row, columns)), headings: headings.map(({ line }) => line) }
}
