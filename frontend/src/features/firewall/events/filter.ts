import type { operations } from '@/api/schema.gen'
import { keysOf } from '@/ui/keys'
import { choiceParam, pageParam, periodParams, textParam } from '@/ui/search'

import { outcomes, sources } from './verdicts'

export const ranges = {
  '30m': { label: 'Last 30 minutes', minutes: 30 },
  '6h': { label: 'Last 6 hours', minutes: 6 * 60 },
  '24h': { label: 'Last 24 hours', minutes: 24 * 60 },
  '3d': { label: 'Last 3 days', minutes: 3 * 24 * 60 },
  '7d': { label: 'Last 7 days', minutes: 7 * 24 * 60 },
}
export const USUAL_RANGE = '24h'

/** What events can be grouped by, and narrowed to one value of. */
export const columns = {
  client_ip: { one: 'Address', many: 'Addresses' },
  path: { one: 'Path', many: 'Paths' },
  user_agent: { one: 'User agent', many: 'User agents' },
  asn: { one: 'AS number', many: 'AS numbers' },
  country: { one: 'Country', many: 'Countries' },
  host: { one: 'Host', many: 'Hosts' },
  rule_id: { one: 'Rule', many: 'Rules' },
}
export type Column = keyof typeof columns

export interface EventFilter extends Partial<Record<Column, string>> {
  search?: string
  range?: keyof typeof ranges
  /** With `until`, in place of `range`. */
  since?: string
  until?: string
  action?: keyof typeof outcomes
  source?: keyof typeof sources
  by?: Column
  page?: number
}

const matching = (value: unknown, pattern: RegExp) => pattern.exec(textParam(value) ?? '')?.[0]

function isAddress(text: string) {
  const host = text.includes(':') ? `[${text}]` : text
  const parsed = /^[\da-f:.]+$/i.test(text) && URL.canParse(`http://${host}`) && new URL(`http://${host}`).hostname
  // A URL's host may also be a name, or an IPv4 address in a short form such as 127.1.
  return text.includes(':') ? !!parsed : parsed === text && /^[\d.]+$/.test(text)
}

export const readEventFilter = (params: Record<string, unknown>): EventFilter => ({
  search: textParam(params.search),
  range: choiceParam(params.range, keysOf(ranges)),
  ...periodParams(params),
  action: choiceParam(params.action, keysOf(outcomes)),
  source: choiceParam(params.source, keysOf(sources)),
  client_ip: isAddress(textParam(params.client_ip) ?? '') ? textParam(params.client_ip) : undefined,
  path: textParam(params.path),
  // Having none is worth a filter too.
  user_agent: params.user_agent === '' ? '' : textParam(params.user_agent),
  asn: matching(params.asn, /^[1-9]\d{0,9}$/),
  country: textParam(params.country),
  host: textParam(params.host),
  rule_id: matching(params.rule_id, /^[\da-f]{32}$/),
  by: choiceParam(params.by, keysOf(columns)),
  page: pageParam(params.page),
})

/** Visitors send the id as they can: alone, with the edge's name, or with the whole foot of the page. */
export const rayIn = (search = '') => /(?:^|ray[ -]?(?:id)?:?\s*)([\da-f]{16})(?![\da-z])/i.exec(search)?.[1]

export type EventQuery = NonNullable<operations['chart_security_events']['parameters']['query']>

function searchQuery(search: string | undefined): EventQuery {
  if (!search) return {}
  if (isAddress(search)) return { client_ip: search }
  return /^AS[1-9]\d{0,9}$/i.test(search) ? { asn: Number(search.slice(2)) } : { 'path.contains': search }
}

export function eventQuery(filter: EventFilter): EventQuery {
  const { search, range = USUAL_RANGE, since, until, action, source, asn } = filter
  // Nothing that was chosen earlier may hide the one request that is asked for.
  const ray = rayIn(search)
  if (ray) return { ray_id: ray }
  const { client_ip, path, user_agent, country, host, rule_id } = filter
  return {
    since: since ?? `-${ranges[range].minutes}`,
    until,
    action: action && outcomes[action].actions,
    source: source && [source],
    asn: asn ? Number(asn) : undefined,
    ...{ client_ip, path, user_agent, country, host, rule_id },
    ...searchQuery(search),
  }
}

export const isNarrowed = (filter: EventFilter) =>
  [filter.search, filter.action, filter.source, ...keysOf(columns).map((column) => filter[column])].some(
    (value) => value !== undefined,
  )

export const widened = ({ range, since, until, by }: EventFilter): EventFilter => ({ range, since, until, by })
