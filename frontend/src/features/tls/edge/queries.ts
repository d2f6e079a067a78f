import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'

export const packsQuery = (zone: Zone, page: number) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'certificate packs', page],
    queryFn: () =>
      body(
        api.GET('/zones/{zone_id}/ssl/certificate_packs', {
          params: { ...zonePath(zone.id), query: { status: 'all', page } },
        }),
      ),
    placeholderData: keepPreviousData,
  })

export const universalQuery = (zone: Zone) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'universal ssl'],
    queryFn: () => result(api.GET('/zones/{zone_id}/ssl/universal/settings', { params: zonePath(zone.id) })),
  })

/** The highest priority comes first. */
export const customCertificatesQuery = (zone: Zone, page: number) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'custom certificates', page],
    queryFn: () =>
      body(api.GET('/zones/{zone_id}/custom_certificates', { params: { ...zonePath(zone.id), query: { page } } })),
    placeholderData: keepPreviousData,
  })
