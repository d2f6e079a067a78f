import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result, versioned } from '@/api/client'
import type { components } from '@/api/schema.gen'

export type TokenBody = components['schemas']['TokenInputRequest']

const listing = (page: number) => ({ page, direction: 'desc', include_expired: true }) as const

const personal = {
  path: '/user/tokens',
  list: (page: number) => body(api.GET('/user/tokens', { params: { query: listing(page) } })),
  create: (token: TokenBody) => result(api.POST('/user/tokens', { body: token })),
  one: (token_id: string) => {
    const params = { path: { token_id } }
    return {
      read: () => versioned(api.GET('/user/tokens/{token_id}', { params })),
      save: (token: TokenBody, etag?: string) =>
        result(api.PUT('/user/tokens/{token_id}', { params, body: token, headers: { 'If-Match': etag } })),
      roll: () => result(api.PUT('/user/tokens/{token_id}/value', { params })),
      revoke: () => result(api.DELETE('/user/tokens/{token_id}', { params })),
    }
  },
}

/** The calls on a user's tokens, or on an organization's. */
export type Owner = typeof personal & { accountId?: string }

export function ownerOf(account_id?: string): Owner {
  if (!account_id) return personal
  const [all, one] = ['/accounts/{account_id}/tokens', '/accounts/{account_id}/tokens/{token_id}'] as const
  return {
    accountId: account_id,
    path: `/accounts/${account_id}/tokens`,
    list: (page) => body(api.GET(all, { params: { path: { account_id }, query: listing(page) } })),
    create: (token) => result(api.POST(all, { params: { path: { account_id } }, body: token })),
    one: (token_id) => {
      const params = { path: { account_id, token_id } }
      return {
        read: () => versioned(api.GET(one, { params })),
        save: (token, etag) => result(api.PUT(one, { params, body: token, headers: { 'If-Match': etag } })),
        roll: () => result(api.PUT(`${one}/value`, { params })),
        revoke: () => result(api.DELETE(one, { params })),
      }
    },
  }
}

export const tokensQuery = (owner: Owner, page: number) =>
  queryOptions({
    queryKey: ['tokens', owner.path, page],
    queryFn: () => owner.list(page),
    placeholderData: keepPreviousData,
  })

export const groupsQuery = queryOptions({
  queryKey: ['permission groups'],
  queryFn: () => result(api.GET('/user/tokens/permission_groups')),
  staleTime: 'static',
})

export const keyQuery = queryOptions({
  queryKey: ['tokens', 'key'],
  queryFn: () => result(api.GET('/user/api_key')),
})
