import { createRoute } from '@tanstack/react-router'

import { readFilter } from '@/features/audit/filter'
import { OrganizationLogPage, UserLogPage } from '@/features/audit/pages'

import { organization, signedIn } from './parents'

export const organizationLog = createRoute({
  getParentRoute: () => organization,
  path: 'audit-log',
  validateSearch: readFilter,
  component: OrganizationLogPage,
})

export const userLog = createRoute({
  getParentRoute: () => signedIn,
  path: 'activity',
  validateSearch: readFilter,
  component: UserLogPage,
})
