import { keepPreviousData, queryOptions, useSuspenseQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'

import { api, body, result } from '@/api/client'

export const zonePath = (zoneId: string) => ({ path: { zone_id: zoneId } })

export const zoneFilter = (search?: string, page?: number) =>
  ({ name: search ? `contains:${search}` : undefined, order: 'name', page }) as const

export const zonesQuery = (search?: string, page?: number) =>
  queryOptions({
    queryKey: ['zones', 'list', { search, page }],
    queryFn: ({ signal }) => body(api.GET('/zones', { params: { query: zoneFilter(search, page) }, signal })),
    placeholderData: keepPreviousData,
  })

export const zoneQuery = (zoneId: string) =>
  queryOptions({
    queryKey: ['zones', zoneId],
    queryFn: () => result(api.GET('/zones/{zone_id}', { params: zonePath(zoneId) })),
  })

/** The zone that the page's address names. Its route has loaded it already. */
export function useZone() {
  const { zoneId } = useParams({ from: '/signed-in/zones/$zoneId' })
  return useSuspenseQuery(zoneQuery(zoneId)).data
}
