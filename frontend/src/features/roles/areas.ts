/** Permissions, arranged for people: by what they are about. */

import type { Permission } from '@/api/permissions'
import type { PermissionGroup } from '@/api/types'

export type Grantable = PermissionGroup & { key: Permission }

const USER = 'com.cloudflare.api.user'
const ZONE = 'com.cloudflare.api.account.zone'

export const grantable = (groups: PermissionGroup[]) =>
  groups.filter((group): group is Grantable => !group.scopes.includes(USER))

type AreaKey<Key = Permission> = Key extends `${infer Area}:${string}` ? Area : never

const names: Record<AreaKey, string> = {
  zone: 'Sites',
  dns_records: 'DNS',
  ssl: 'SSL/TLS',
  waf: 'Firewall',
  redirects: 'Redirects',
  transforms: 'Rewrites and header rules',
  page_rules: 'Page rules',
  custom_pages: 'Error pages',
  zone_settings: 'Speed and network',
  cache_settings: 'Cache settings and rules',
  cache_purge: 'Cache purge',
  load_balancers: 'Load balancers',
  spectrum: 'Spectrum',
  app: 'Apps',
  analytics: 'Analytics',
  organization: 'Settings',
  organization_waf: 'Firewall and lists',
  bulk_redirects: 'Bulk redirects',
  pools: 'Pools and monitors',
  notifications: 'Alerts',
  organization_apps: 'App publishing',
  member: 'Members and roles',
  organization_tokens: 'API tokens',
  auditlogs: 'Audit log',
}

export interface Area {
  name: string
  isOfSites: boolean
  read?: Permission
  edit?: Permission
}

export const areasOf = (groups: Grantable[]): Area[] =>
  Object.entries(names).map(([area, name]) => {
    const [read, edit] = ['read', 'edit'].map((verb) => groups.find(({ key }) => key === `${area}:${verb}`))
    return { name, isOfSites: (read ?? edit)?.scopes.includes(ZONE) ?? false, read: read?.key, edit: edit?.key }
  })

/** What comes with `chosen`, as the API has it: who may change a thing sees it, and the site that it is in. */
export function impliedBy(chosen: readonly string[], areas: Area[]): Permission[] {
  const isChosen = (key?: Permission) => key !== undefined && chosen.includes(key)
  return areas.flatMap(({ isOfSites, read, edit }): Permission[] => {
    const seesSites = isOfSites && (isChosen(edit) || (isChosen(read) && read !== 'zone:read'))
    return [...(read && isChosen(edit) ? [read] : []), ...(seesSites ? (['zone:read'] as const) : [])]
  })
}
