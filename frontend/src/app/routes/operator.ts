import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { CustomRulesPage } from '@/features/firewall/rules/pages'
import { readRuleSearch } from '@/features/firewall/rules/search'
import { readQueueSearch } from '@/features/marketplace/review/search'
import { AuditPage } from '@/features/operator/AuditPage'
import { MailPage } from '@/features/operator/MailPage'
import { OperatorLayout } from '@/features/operator/OperatorLayout'
import { OrganizationsPage } from '@/features/operator/OrganizationsPage'
import { PlatformPage } from '@/features/operator/PlatformPage'
import { type Listing, settingsQuery } from '@/features/operator/queries'
import { UsersPage } from '@/features/operator/UsersPage'
import { PacketsLayout } from '@/features/packets/PacketsLayout'
import { choiceParam, pageParam, textParam } from '@/ui/search'

import { preload } from '../queryClient'
import { type Params, signedIn } from './parents'

const layout = createRoute({
  getParentRoute: () => signedIn,
  path: 'operator',
  validateSearch: (params: Params): Listing => ({
    search: textParam(params.search)?.slice(0, 254),
    page: pageParam(params.page),
    show: choiceParam(params.show, ['problems']),
  }),
  // Whoever may not operate gets the API's reason in place of every tab.
  loader: () => preload(settingsQuery),
  component: OperatorLayout,
})

const getParentRoute = () => layout

const packets = createRoute({ getParentRoute, path: 'packets', component: PacketsLayout })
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

const tabs = [
  createRoute({ getParentRoute, path: '/', component: OrganizationsPage }),
  createRoute({ getParentRoute, path: 'users', component: UsersPage }),
  createRoute({ getParentRoute, path: 'mail', component: MailPage }),
  createRoute({ getParentRoute, path: 'platform', component: PlatformPage }),
  packets.addChildren(packetPages),
  createRoute({
    getParentRoute,
    path: 'ports',
    component: lazyRouteComponent(() => import('@/features/spectrum/AllotmentsPage'), 'AllotmentsPage'),
  }),
  createRoute({ getParentRoute, path: 'firewall', validateSearch: readRuleSearch, component: CustomRulesPage }),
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
  createRoute({ getParentRoute, path: 'audit-log', component: AuditPage }),
] as const

export const operator = layout.addChildren(tabs)
