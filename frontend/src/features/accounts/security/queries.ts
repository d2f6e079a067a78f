import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'

export const factorsQuery = queryOptions({
  queryKey: ['user', 'factors'],
  queryFn: () => result(api.GET('/user/factors')),
})

export const signInsQuery = queryOptions({
  queryKey: ['user', 'sign-ins'],
  queryFn: () => result(api.GET('/user/sign_ins')),
})
