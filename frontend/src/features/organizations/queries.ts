import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'

export const organizationsQuery = (search = '') =>
  queryOptions({
    queryKey: ['organizations', search],
    queryFn: () => result(api.GET('/accounts', { params: { query: { name: search || undefined, per_page: 50 } } })),
    placeholderData: keepPreviousData,
  })
