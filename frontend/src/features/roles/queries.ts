import { queryOptions, useQuery } from '@tanstack/react-query'

import { api, result, versioned } from '@/api/client'
import { type Guarded, may } from '@/api/permissions'
import { accountPath, LARGEST_PAGE } from '@/features/organizations/queries'

import { grantable } from './areas'

export const rolePath = (accountId: string, roleId: string) => ({ path: { account_id: accountId, role_id: roleId } })

export const rolesQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'roles'],
    queryFn: () =>
      result(
        api.GET('/accounts/{account_id}/roles', {
          params: { ...accountPath(accountId), query: { per_page: LARGEST_PAGE } },
        }),
      ),
  })

export const readRole = (accountId: string, roleId: string) =>
  versioned(api.GET('/accounts/{account_id}/roles/{role_id}', { params: rolePath(accountId, roleId) }))

/** Every permission that a role can hold. */
export const grantableQuery = queryOptions({
  queryKey: ['grantable permissions'],
  queryFn: async () => grantable(await result(api.GET('/user/tokens/permission_groups'))),
  staleTime: 'static',
})

/** What the API means by a Super Administrator, whatever the roles are called. Undefined until it is known. */
export const useHoldsEverything = (organization: Guarded) =>
  useQuery(grantableQuery).data?.every(({ key }) => may(organization, key))
