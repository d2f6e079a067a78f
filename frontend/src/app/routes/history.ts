import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readHistorySearch } from '@/features/history/search'

import { organization, zone } from './parents'

const pages = () => import('@/features/history/pages')

export const history = createRoute({
  getParentRoute: () => zone,
  path: 'history',
  validateSearch: readHistorySearch,
  component: lazyRouteComponent(pages, 'ZoneHistoryPage'),
})

export const organizationHistory = createRoute({
  getParentRoute: () => organization,
  path: 'history',
  validateSearch: readHistorySearch,
  component: lazyRouteComponent(pages, 'OrganizationHistoryPage'),
})
