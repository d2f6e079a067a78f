import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'

export const tokensQuery = (page: number) =>
  queryOptions({
    queryKey: ['tokens', page],
    queryFn: () =>
      body(api.GET('/user/tokens', { params: { query: { page, direction: 'desc', include_expired: true } } })),
    placeholderData: keepPreviousData,
  })

/** The permissions that a token can hold within one organization. */
export const permissionsQuery = queryOptions({
  queryKey: ['permissions'],
  queryFn: async () => {
    const groups = await result(api.GET('/user/tokens/permission_groups'))
    return groups.filter(({ scopes }) => !scopes.includes('com.cloudflare.api.user'))
  },
  staleTime: 'static',
})
