import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readFilter } from '@/features/audit/filter'

import { organization, signedIn } from './parents'

export const organizationLog = createRoute({
  getParentRoute: () => organization,
  path: 'audit-log',
  validateSearch: readFilter,
  component: lazyRouteComponent(() => import('@/features/audit/pages'), 'OrganizationLogPage'),
})

export const userLog = createRoute({
  getParentRoute: () => signedIn,
  path: 'activity',
  validateSearch: readFilter,
  component: lazyRouteComponent(() => import('@/features/audit/pages'), 'UserLogPage'),
})
