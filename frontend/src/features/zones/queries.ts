import { keepPreviousData, queryOptions, useSuspenseQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'

import { api, body, result } from '@/api/client'

export const zonePath = (zoneId: string) => ({ path: { zone_id: zoneId } })

interface Wanted {
  accountId?: string
  search?: string
  page?: number
  perPage?: number
}

export const zoneFilter = ({ accountId, search, page, perPage }: Wanted) =>
  ({
    'account.id': accountId,
    name: search ? `contains:${search}` : undefined,
    order: 'name',
    page,
    per_page: perPage,
  }) as const

export const zonesQuery = (wanted: Wanted) =>
  queryOptions({
    queryKey: ['zones', 'list', wanted],
    queryFn: ({ signal }) => body(api.GET('/zones', { params: { query: zoneFilter(wanted) }, signal })),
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
