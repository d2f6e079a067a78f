import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'

/** These visit other people's servers and are rate limited. Their keys lie outside `zones`, so no save repeats them. */
const onlyWhenAsked = { staleTime: 3000, retry: false, refetchOnWindowFocus: false, refetchOnReconnect: false }

export const originProbeQuery = (zone: Zone) =>
  queryOptions({
    ...onlyWhenAsked,
    queryKey: ['origin-probe', zone.id],
    queryFn: () => result(api.GET('/zones/{zone_id}/ssl/origin_probe', { params: zonePath(zone.id) })),
  })

/** It runs again when the move has come further, which `stage` tells. */
export const readinessQuery = (zone: Zone, stage: unknown) =>
  queryOptions({
    ...onlyWhenAsked,
    queryKey: ['readiness', zone.id, stage],
    queryFn: () => result(api.GET('/zones/{zone_id}/readiness', { params: zonePath(zone.id) })),
    placeholderData: keepPreviousData,
  })

export const moveQuery = (zone: Zone) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'move', zone.status, zone.proof],
    queryFn: () => result(api.GET('/zones/{zone_id}/move', { params: zonePath(zone.id) })),
    enabled: may(zone, 'dns_records:read'),
    refetchInterval: ({ state }) => (state.data?.uncertified_count ? 2000 : false),
  })

export const hasDnsElsewhere = (zone: Zone) => zone.type === 'partial' || zone.proof === 'txt'
