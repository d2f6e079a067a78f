import type { components } from '@/api/schema.gen'

import type { Entry } from './reading'

type Schemas = components['schemas']

export type RuleList = Schemas['RuleList']
export type ListItem = Schemas['ListItem']
export type Kind = RuleList['kind']
export type Redirect = Schemas['ListRedirect']

export const kinds: Record<Kind, { label: string; field: string; example: string; search: string }> = {
  ip: {
    label: 'Addresses and ranges',
    field: 'ip.src',
    example: '192.0.2.7\n198.51.100.0/24, Lisbon office\n2001:db8::/48',
    search: 'Search by the start of an address',
  },
  asn: {
    label: 'AS numbers',
    field: 'ip.src.asnum',
    example: 'AS64496\n64497, A hosting company',
    search: 'Search by a whole AS number',
  },
  hostname: {
    label: 'Host names',
    field: 'http.host',
    example: 'www.example.com\n*.example.net, Every name below it',
    search: 'Search by a part of a name',
  },
  redirect: {
    label: 'Redirects',
    field: 'http.request.full_uri',
    example: 'example.com/about,https://example.com/team\nexample.com/sale,https://shop.example.com/,302',
    search: 'Search by a part of an address',
  },
}

export const usageOf = ({ kind, name }: Pick<RuleList, 'kind' | 'name'>) => `${kinds[kind].field} in $${name}`

export const valueOf = ({ ip, asn, hostname, redirect }: ListItem) =>
  ip ?? redirect?.source_url ?? hostname?.url_hostname ?? `AS${asn ?? ''}`

export function describeRedirect(redirect: Redirect) {
  const keepsSuffix = redirect.preserve_path_suffix ? 'keeps the rest of the path' : 'drops the rest of the path'
  const options = [
    redirect.include_subdomains && 'with subdomains',
    redirect.subpath_matching && `with subpaths, ${keepsSuffix}`,
    redirect.preserve_query_string && 'keeps the query',
  ]
  return [`${redirect.status_code ?? 301} to ${redirect.target_url}`, ...options].filter(Boolean).join(' · ')
}

export function newItem(kind: Kind, { value, comment, redirect }: Omit<Entry, 'line'>): Schemas['NewListItemRequest'] {
  // An empty comment on each of 100,000 items would be a third of the request.
  const rest = comment ? { comment } : {}
  if (redirect) return { redirect, ...rest }
  if (kind === 'asn') return { asn: Number(value.replace(/^AS/i, '')), ...rest }
  return kind === 'ip' ? { ip: value, ...rest } : { hostname: { url_hostname: value }, ...rest }
}
