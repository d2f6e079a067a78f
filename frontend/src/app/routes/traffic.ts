import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readRuleSearch as validateSearch } from '@/features/firewall/rules/search'

import { organization, zone } from './parents'

const layout = createRoute({
  getParentRoute: () => zone,
  path: 'rules',
  component: lazyRouteComponent(() => import('@/features/traffic/RulesLayout'), 'RulesLayout'),
})
const getParentRoute = () => layout

const tabs = [
  createRoute({
    getParentRoute,
    path: '/',
    validateSearch,
    component: lazyRouteComponent(() => import('@/features/traffic/pages'), 'RedirectsPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'page-rules',
    component: lazyRouteComponent(() => import('@/features/traffic/pageRules/PageRulesPage'), 'PageRulesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'rewrites',
    validateSearch,
    component: lazyRouteComponent(() => import('@/features/traffic/pages'), 'RewritesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'request-headers',
    validateSearch,
    component: lazyRouteComponent(() => import('@/features/traffic/pages'), 'RequestHeadersPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'response-headers',
    validateSearch,
    component: lazyRouteComponent(() => import('@/features/traffic/pages'), 'ResponseHeadersPage'),
  }),
] as const

export const traffic = layout.addChildren(tabs)

export const bulkRedirects = [
  createRoute({
    getParentRoute: () => organization,
    path: 'redirects',
    validateSearch,
    component: lazyRouteComponent(() => import('@/features/traffic/bulk/BulkRedirectsPage'), 'BulkRedirectsPage'),
  }),
  createRoute({
    getParentRoute: () => organization,
    path: 'redirects/$listId',
    component: lazyRouteComponent(() => import('@/features/firewall/lists/ListPage'), 'ListPage'),
  }),
] as const
