import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'

export const managedSetsQuery = queryOptions({
  queryKey: ['managed sets'],
  queryFn: () => result(api.GET('/firewall/managed_sets')),
  staleTime: 30_000,
})
