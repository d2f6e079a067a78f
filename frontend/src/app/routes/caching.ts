import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readRuleSearch } from '@/features/firewall/rules/search'

import { zone } from './parents'

const layout = createRoute({
  getParentRoute: () => zone,
  path: 'caching',
  component: lazyRouteComponent(() => import('@/features/caching/CachingLayout'), 'CachingLayout'),
})
const getParentRoute = () => layout

const tabs = [
  createRoute({
    getParentRoute,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/caching/pages'), 'ConfigurationPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'rules',
    validateSearch: readRuleSearch,
    component: lazyRouteComponent(() => import('@/features/caching/pages'), 'CacheRulesPage'),
  }),
] as const

export const caching = layout.addChildren(tabs)
