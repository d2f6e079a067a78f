import { queryOptions, useMutation } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { accountPath } from '@/features/organizations/queries'

export type SsoSettings = components['schemas']['SsoSettings']
export type SsoOffer = components['schemas']['SsoOffer']

export const ssoQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'sso'],
    queryFn: () => result(api.GET('/accounts/{account_id}/sso', { params: accountPath(accountId) })),
  })

export const offersQuery = queryOptions({ queryKey: ['user', 'sso'], queryFn: () => result(api.GET('/user/sso')) })

export const thisPage = () => location.pathname + location.search

/** Asks the API where the provider is, and sends the browser there. */
export const useDeparture = (start: () => Promise<{ url: string }>, onError?: (error: Error) => void) =>
  useMutation({ mutationFn: start, onSuccess: ({ url }) => location.assign(url), onError })
