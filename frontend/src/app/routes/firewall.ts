import { type AnyRoute, createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readEventFilter } from '@/features/firewall/events/filter'
import { readRuleSearch } from '@/features/firewall/rules/search'
import { readTraceSearch } from '@/features/firewall/trace/draft'

import { organization, zone } from './parents'

const ofZone = createRoute({
  getParentRoute: () => zone,
  path: 'firewall',
  component: lazyRouteComponent(() => import('@/features/firewall/FirewallLayout'), 'FirewallLayout'),
})
const ofOrganization = createRoute({
  getParentRoute: () => organization,
  path: 'firewall',
  component: lazyRouteComponent(() => import('@/features/firewall/OrganizationFirewall'), 'OrganizationFirewall'),
})

const ruleTabs = <Parent extends AnyRoute, Path extends string>(getParentRoute: () => Parent, first: Path) =>
  [
    createRoute({
      getParentRoute,
      path: first,
      validateSearch: readRuleSearch,
      component: lazyRouteComponent(() => import('@/features/firewall/rules/pages'), 'CustomRulesPage'),
    }),
    createRoute({
      getParentRoute,
      path: 'rate-limits',
      validateSearch: readRuleSearch,
      component: lazyRouteComponent(() => import('@/features/firewall/rules/pages'), 'RateLimitsPage'),
    }),
    createRoute({
      getParentRoute,
      path: 'managed-rules',
      validateSearch: readRuleSearch,
      component: lazyRouteComponent(() => import('@/features/firewall/managed/ManagedRulesPage'), 'ManagedRulesPage'),
    }),
  ] as const

const zoneTabs = [
  createRoute({
    getParentRoute: () => ofZone,
    path: '/',
    validateSearch: readEventFilter,
    component: lazyRouteComponent(() => import('@/features/firewall/events/EventsPage'), 'EventsPage'),
  }),
  ...ruleTabs(() => ofZone, 'custom-rules'),
  createRoute({
    getParentRoute: () => ofZone,
    path: 'access-rules',
    component: lazyRouteComponent(() => import('@/features/firewall/access/AccessRulesPage'), 'AccessRulesPage'),
  }),
  createRoute({
    getParentRoute: () => ofZone,
    path: 'trace',
    validateSearch: readTraceSearch,
    component: lazyRouteComponent(() => import('@/features/firewall/trace/TracePage'), 'TracePage'),
  }),
  createRoute({
    getParentRoute: () => ofZone,
    path: 'settings',
    component: lazyRouteComponent(
      () => import('@/features/firewall/settings/FirewallSettingsPage'),
      'FirewallSettingsPage',
    ),
  }),
] as const

const organizationTabs = [
  ...ruleTabs(() => ofOrganization, '/'),
  createRoute({
    getParentRoute: () => ofOrganization,
    path: 'access-rules',
    component: lazyRouteComponent(() => import('@/features/firewall/access/AccessRulesPage'), 'AccessRulesPage'),
  }),
] as const

export const firewall = ofZone.addChildren(zoneTabs)

export const organizationFirewall = [
  ofOrganization.addChildren(organizationTabs),
  createRoute({
    getParentRoute: () => organization,
    path: 'lists',
    component: lazyRouteComponent(() => import('@/features/firewall/lists/ListsPage'), 'ListsPage'),
  }),
  createRoute({
    getParentRoute: () => organization,
    path: 'lists/$listId',
    component: lazyRouteComponent(() => import('@/features/firewall/lists/ListPage'), 'ListPage'),
  }),
] as const
