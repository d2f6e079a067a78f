/** The firewall's lists and those of redirects have their own pages and permissions. */

import type { Kind } from './kinds'

export const ofFirewall = {
  kinds: ['ip', 'asn', 'hostname'],
  index: '/organizations/$accountId/lists',
  page: '/organizations/$accountId/lists/$listId',
  edit: 'organization_waf:edit',
} as const

export const ofRedirects = {
  kinds: ['redirect'],
  index: '/organizations/$accountId/redirects',
  page: '/organizations/$accountId/redirects/$listId',
  edit: 'bulk_redirects:edit',
} as const

export type Shelf = typeof ofFirewall | typeof ofRedirects

export const shelfOf = (kind: Kind): Shelf => (kind === 'redirect' ? ofRedirects : ofFirewall)
