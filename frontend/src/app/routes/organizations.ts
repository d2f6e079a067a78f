import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { type MemberFilter, statusParam } from '@/features/members/queries'
import { membershipsQuery, organizationQuery } from '@/features/organizations/queries'
import { grantableQuery, rolesQuery } from '@/features/roles/queries'
import { pageParam, textParam } from '@/ui/search'

import { FirstTab } from '../OrganizationLayout'
import { preload } from '../queryClient'
import { organization, type Params, signedIn } from './parents'

export const organizations = createRoute({
  getParentRoute: () => signedIn,
  path: 'organizations',
  component: lazyRouteComponent(() => import('@/features/organizations/OrganizationsPage'), 'OrganizationsPage'),
})

export const teamPages = [
  createRoute({ getParentRoute: () => organization, path: '/', component: FirstTab }),
  createRoute({
    getParentRoute: () => organization,
    path: 'members',
    validateSearch: (params: Params): MemberFilter => ({
      search: textParam(params.search)?.slice(0, 254),
      status: statusParam(params.status),
      page: pageParam(params.page),
    }),
    loader: ({ params: { accountId } }) =>
      Promise.all([
        preload(organizationQuery(accountId)),
        preload(rolesQuery(accountId)),
        preload(grantableQuery),
        preload(membershipsQuery('accepted')),
      ]),
    component: lazyRouteComponent(() => import('@/features/members/MembersPage'), 'MembersPage'),
  }),
  createRoute({
    getParentRoute: () => organization,
    path: 'roles',
    loader: () => preload(grantableQuery),
    component: lazyRouteComponent(() => import('@/features/roles/RolesPage'), 'RolesPage'),
  }),
  createRoute({
    getParentRoute: () => organization,
    path: 'settings',
    component: lazyRouteComponent(() => import('@/features/organizations/SettingsPage'), 'SettingsPage'),
  }),
] as const
