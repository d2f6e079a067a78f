import { createRoute } from '@tanstack/react-router'

import { MembersPage, statusParam } from '@/features/members/MembersPage'
import type { MemberFilter } from '@/features/members/queries'
import { OrganizationsPage } from '@/features/organizations/OrganizationsPage'
import { membershipsQuery, organizationQuery } from '@/features/organizations/queries'
import { SettingsPage } from '@/features/organizations/SettingsPage'
import { grantableQuery, rolesQuery } from '@/features/roles/queries'
import { RolesPage } from '@/features/roles/RolesPage'
import { pageParam, textParam } from '@/ui/search'

import { FirstTab } from '../OrganizationLayout'
import { preload } from '../queryClient'
import { organization, type Params, signedIn } from './parents'

export const organizations = createRoute({
  getParentRoute: () => signedIn,
  path: 'organizations',
  component: OrganizationsPage,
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
    component: MembersPage,
  }),
  createRoute({
    getParentRoute: () => organization,
    path: 'roles',
    loader: () => preload(grantableQuery),
    component: RolesPage,
  }),
  createRoute({ getParentRoute: () => organization, path: 'settings', component: SettingsPage }),
] as const
