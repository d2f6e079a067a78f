import { queryOptions, useQuery } from '@tanstack/react-query'

import { answer, api, result } from '@/api/client'
import type { Permission } from '@/api/permissions'
import type { paths } from '@/api/schema.gen'
import { useZone, zonePath } from '@/features/zones/queries'

import { type Setting, useSetting } from './useSetting'

const known = {
  always_use_https: { label: 'Always use HTTPS', needs: 'ssl:edit' },
  automatic_https_rewrites: { label: 'Automatic HTTPS rewrites', needs: 'zone_settings:edit' },
  brotli: { label: 'Brotli', needs: 'zone_settings:edit' },
  browser_cache_ttl: { label: 'Browser cache TTL', needs: 'cache_settings:edit' },
  cache_level: { label: 'Caching level', needs: 'cache_settings:edit' },
  challenge_ttl: { label: 'Challenge passage', needs: 'waf:edit' },
  ciphers: { label: 'Cipher suites', needs: 'ssl:edit' },
  compression: { label: 'Compression', needs: 'zone_settings:edit' },
  development_mode: { label: 'Development mode', needs: 'cache_settings:edit' },
  http2: { label: 'HTTP/2', needs: 'ssl:edit' },
  ipv6: { label: 'IPv6', needs: 'zone_settings:edit' },
  maintenance: { label: 'Maintenance', needs: 'zone_settings:edit' },
  min_tls_version: { label: 'Minimum TLS version', needs: 'ssl:edit' },
  privacy_pass: { label: 'Privacy Pass', needs: 'waf:edit' },
  pseudo_ipv4: { label: 'Pseudo IPv4', needs: 'zone_settings:edit' },
  request_sampling: { label: 'Request sampling', needs: 'waf:edit' },
  security_header: { label: 'HSTS', needs: 'ssl:edit' },
  security_level: { label: 'Security level', needs: 'waf:edit' },
  ssl: { label: 'Encryption mode', needs: 'ssl:edit' },
  tls_1_3: { label: 'TLS 1.3', needs: 'ssl:edit' },
  tls_client_auth: { label: 'Authenticated origin pulls', needs: 'ssl:edit' },
  trusted_proxies: { label: 'Trusted proxies', needs: 'waf:edit' },
  under_attack: { label: 'Exempt paths', needs: 'waf:edit' },
  visitor_addresses: { label: 'Visitors’ addresses', needs: 'zone_settings:edit' },
  work_budget_action: { label: 'Work budget verdict', needs: 'waf:edit' },
} as const satisfies Record<string, { label: string; needs: Permission }>

type Name = keyof typeof known

export type SettingValue<Id extends Name> =
  paths[`/zones/{zone_id}/settings/${Id}`]['get']['responses'][200]['content']['application/json']['result']['value']

/** One request serves all the settings of a page. It holds those that the member may read. */
export const settingsQuery = (zoneId: string) =>
  queryOptions({
    queryKey: ['zones', zoneId, 'settings'],
    queryFn: () => result(api.GET('/zones/{zone_id}/settings', { params: zonePath(zoneId) })),
  })

/** A setting of the zone that the page's address names. A new one is a line in `known`. */
export function useZoneSetting<Id extends Name>(
  id: Id,
  describe?: (value: SettingValue<Id>) => string,
): Setting<SettingValue<Id>> {
  const zone = useZone()
  const { data, error } = useQuery(settingsQuery(zone.id))
  const isWanted = (item: { id: string; value: unknown }): item is { id: Id; value: SettingValue<Id> } => item.id === id
  const all: { id: string; value: unknown }[] = data ?? []
  const saved = all.find(isWanted)?.value
  const path = `/zones/${zone.id}/settings/${id}`
  const params = { path: { zone_id: zone.id, setting: id } }
  return useSetting({
    ...known[id],
    zone,
    saved,
    describe,
    loadError: error,
    send: (value) => answer(api.PATCH('/zones/{zone_id}/settings/{setting}', { params, body: { value } })),
    calls: [
      { title: 'Read it', path },
      { title: 'Change it', method: 'PATCH', path, json: { value: saved } },
    ],
  })
}
