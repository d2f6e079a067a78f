import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'

/** Those that are not revoked. */
export const originCertificatesQuery = (zone: Zone, page: number) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'origin certificates', page],
    queryFn: () => body(api.GET('/certificates', { params: { query: { zone_id: zone.id, page } } })),
    placeholderData: keepPreviousData,
  })

/** An uploaded certificate is for the whole zone, or for the hosts that name it. */
export const pullRoutes = {
  zone: '/zones/{zone_id}/origin_tls_client_auth',
  hosts: '/zones/{zone_id}/origin_tls_client_auth/hostnames/certificates',
} as const

export type PullReach = keyof typeof pullRoutes

/** The newest comes first. */
export const pullCertificatesQuery = (zone: Zone, reach: PullReach, query: { page?: number; per_page?: number }) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'pull certificates', reach, query],
    queryFn: () => body(api.GET(pullRoutes[reach], { params: { ...zonePath(zone.id), query } })),
    placeholderData: keepPreviousData,
  })

export const pullSettingsQuery = (zone: Zone) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'pull settings'],
    queryFn: () => result(api.GET('/zones/{zone_id}/origin_tls_client_auth/settings', { params: zonePath(zone.id) })),
  })

export const pullHostsQuery = (zone: Zone, page: number) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'pull hosts', page],
    queryFn: () =>
      body(
        api.GET('/zones/{zone_id}/origin_tls_client_auth/hostnames', {
          params: { ...zonePath(zone.id), query: { page } },
        }),
      ),
    select: (data) => ({ ...data, result: data.result.map((host) => ({ ...host, id: host.hostname })) }),
    placeholderData: keepPreviousData,
  })
