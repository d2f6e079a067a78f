import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, versioned } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'

export const clientCertificatesQuery = (zone: Zone, page: number) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'client certificates', page],
    queryFn: () =>
      body(api.GET('/zones/{zone_id}/client_certificates', { params: { ...zonePath(zone.id), query: { page } } })),
    placeholderData: keepPreviousData,
  })

export const askingHostsQuery = (zone: Zone) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'hosts that ask'],
    queryFn: () =>
      versioned(
        api.GET('/zones/{zone_id}/certificate_authorities/hostname_associations', { params: zonePath(zone.id) }),
      ),
  })
