import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import { accountPath } from '@/features/organizations/queries'

export const LIST = '/accounts/{account_id}/rules/lists/{list_id}'
export const ITEMS = `${LIST}/items`
export const ITEMS_PER_PAGE = 25

export const listPath = (accountId: string, listId: string) => ({ path: { account_id: accountId, list_id: listId } })

export const listsQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'lists'],
    queryFn: () => result(api.GET('/accounts/{account_id}/rules/lists', { params: accountPath(accountId) })),
  })

export const listQuery = (accountId: string, listId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'lists', listId],
    queryFn: () => result(api.GET(LIST, { params: listPath(accountId, listId) })),
  })

export const itemsQuery = (accountId: string, listId: string, wanted: { search?: string; cursor?: string }) =>
  queryOptions({
    queryKey: ['organization', accountId, 'lists', listId, 'items', wanted],
    queryFn: ({ signal }) => {
      const params = { ...listPath(accountId, listId), query: { ...wanted, per_page: ITEMS_PER_PAGE } }
      return body(api.GET(ITEMS, { params, signal }))
    },
    placeholderData: keepPreviousData,
  })
