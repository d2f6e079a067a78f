import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'

export const platformQuery = queryOptions({
  queryKey: ['platform'],
  queryFn: () => result(api.GET('/platform')),
  staleTime: 60_000,
})

export const zoneEdgesQuery = (zoneId: string) =>
  queryOptions({
    queryKey: ['zones', zoneId, 'edges'],
    queryFn: () => result(api.GET('/zones/{zone_id}/edges', { params: { path: { zone_id: zoneId } } })),
  })
