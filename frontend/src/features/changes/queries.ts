import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { Zone } from '@/api/types'

const CHANGES_PER_PAGE = 6

export const changeQuery = (accountId: string, changeId: string) =>
  queryOptions({
    queryKey: ['changes', changeId],
    queryFn: () =>
      result(
        api.GET('/accounts/{account_id}/changes/{change_id}', {
          params: { path: { account_id: accountId, change_id: changeId } },
        }),
      ),
  })

export const zoneChangesQuery = (zone: Zone, page: number) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'changes', page],
    queryFn: () =>
      body(
        api.GET('/accounts/{account_id}/changes', {
          params: {
            path: { account_id: zone.account.id },
            query: { 'zone.id': zone.id, page, per_page: CHANGES_PER_PAGE },
          },
        }),
      ),
    placeholderData: keepPreviousData,
  })
