import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readRuleSearch } from '@/features/firewall/rules/search'
import { readQueueSearch } from '@/features/marketplace/review/search'
import { settingsQuery } from '@/features/operator/queries'

import { preload } from '../queryClient'
import { signedIn } from './parents'

const layout = createRoute({
  getParentRoute: () => signedIn,
  path: 'operator',
  // Whoever may not operate gets the API's reason in place of every tab.
  loader: () => preload(settingsQuery),
  component: lazyRouteComponent(() => import('@/features/operator/OperatorLayout'), 'OperatorLayout'),
})

const getParentRoute = () => layout

const packets = createRoute({
  getParentRoute,
  path: 'packets',
  component: lazyRouteComponent(() => import('@/features/packets/PacketsLayout'), 'PacketsLayout'),
})
const addressLists = () => import('@/features/packets/AddressListPage')

const packetPages = [
  createRoute({
    getParentRoute: () => packets,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/packets/ActivityPage'), 'ActivityPage'),
  }),
  createRoute({
    getParentRoute: () => packets,
    path: 'block-list',
    component: lazyRouteComponent(addressLists, 'BlockListPage'),
  }),
  createRoute({
    getParentRoute: () => packets,
    path: 'allow-list',
    component: lazyRouteComponent(addressLists, 'AllowListPage'),
  }),
  createRoute({
    getParentRoute: () => packets,
    path: 'signatures',
    component: lazyRouteComponent(() => import('@/features/packets/SignaturesPage'), 'SignaturesPage'),
  }),
  createRoute({
    getParentRoute: () => packets,
    path: 'limits',
    component: lazyRouteComponent(() => import('@/features/packets/LimitsPage'), 'LimitsPage'),
  }),
] as const

const rollouts = createRoute({
  getParentRoute,
  path: 'rollouts',
  component: lazyRouteComponent(() => import('@/features/rollouts/RolloutsLayout'), 'RolloutsLayout'),
})

const rolloutPages = [
  createRoute({
    getParentRoute: () => rollouts,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/rollouts/RolloutsPage'), 'RolloutsPage'),
  }),
  createRoute({
    getParentRoute: () => rollouts,
    path: 'switches',
    component: lazyRouteComponent(() => import('@/features/rollouts/SwitchesPage'), 'SwitchesPage'),
  }),
] as const

const tabs = [
  createRoute({
    getParentRoute,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/operator/OrganizationsPage'), 'OrganizationsPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'users',
    component: lazyRouteComponent(() => import('@/features/operator/UsersPage'), 'UsersPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'mail',
    component: lazyRouteComponent(() => import('@/features/operator/MailPage'), 'MailPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'platform',
    component: lazyRouteComponent(() => import('@/features/operator/PlatformPage'), 'PlatformPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'set-up',
    component: lazyRouteComponent(() => import('@/features/operator/GluePage'), 'GluePage'),
  }),
  rollouts.addChildren(rolloutPages),
  createRoute({
    getParentRoute,
    path: 'organizations/$hostedId',
    component: lazyRouteComponent(() => import('@/features/operator/HostedOrganizationPage'), 'HostedOrganizationPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'sites',
    component: lazyRouteComponent(() => import('@/features/operator/SitesPage'), 'SitesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'edges',
    component: lazyRouteComponent(() => import('@/features/fleet/operator/EdgesPage'), 'EdgesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'edges/$edgeId',
    component: lazyRouteComponent(() => import('@/features/fleet/operator/EdgePage'), 'EdgePage'),
  }),
  packets.addChildren(packetPages),
  createRoute({
    getParentRoute,
    path: 'ports',
    component: lazyRouteComponent(() => import('@/features/spectrum/AllotmentsPage'), 'AllotmentsPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'firewall',
    validateSearch: readRuleSearch,
    component: lazyRouteComponent(() => import('@/features/firewall/rules/pages'), 'CustomRulesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'apps',
    validateSearch: readQueueSearch,
    component: lazyRouteComponent(() => import('@/features/marketplace/review/QueuePage'), 'QueuePage'),
  }),
  createRoute({
    getParentRoute,
    path: 'apps/$versionId',
    component: lazyRouteComponent(() => import('@/features/marketplace/review/ReviewPage'), 'ReviewPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'audit-log',
    component: lazyRouteComponent(() => import('@/features/operator/AuditPage'), 'AuditPage'),
  }),
] as const

export const operator = layout.addChildren(tabs)
