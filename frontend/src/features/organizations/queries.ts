import { queryOptions, useSuspenseQuery } from '@tanstack/react-query'

import { api, result } from '@/api/client'

/** The signed-in user, with every organization that they are in and what they hold there. */
export const userQuery = queryOptions({
  queryKey: ['user'],
  queryFn: () => result(api.GET('/user')),
})

/** Every page behind the sign-in has it loaded already. */
export const useUser = () => useSuspenseQuery(userQuery).data

export const accountPath = (accountId: string) => ({ path: { account_id: accountId } })

/** With its settings, which `userQuery` leaves out. */
export const organizationQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId],
    queryFn: () => result(api.GET('/accounts/{account_id}', { params: accountPath(accountId) })),
  })

/** The most that the API gives at once. */
export const LARGEST_PAGE = 5000

/** The user's own: those that they hold, or the invitations that await their answer. */
export const membershipsQuery = (status: 'accepted' | 'pending') =>
  queryOptions({
    queryKey: ['user', 'memberships', status],
    queryFn: () => result(api.GET('/memberships', { params: { query: { status, per_page: LARGEST_PAGE } } })),
  })

export const membershipPath = (membershipId: string) => ({ path: { membership_id: membershipId } })

export const transfersQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'transfers'],
    queryFn: () =>
      result(
        api.GET('/accounts/{account_id}/zone_transfers', {
          params: { ...accountPath(accountId), query: { per_page: LARGEST_PAGE } },
        }),
      ),
  })
