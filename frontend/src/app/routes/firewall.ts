import { type AnyRoute, createRoute } from '@tanstack/react-router'

import { AccessRulesPage } from '@/features/firewall/access/AccessRulesPage'
import { EventsPage } from '@/features/firewall/events/EventsPage'
import { readEventFilter } from '@/features/firewall/events/filter'
import { FirewallLayout } from '@/features/firewall/FirewallLayout'
import { ListPage } from '@/features/firewall/lists/ListPage'
import { ListsPage } from '@/features/firewall/lists/ListsPage'
import { ManagedRulesPage } from '@/features/firewall/managed/ManagedRulesPage'
import { OrganizationFirewall } from '@/features/firewall/OrganizationFirewall'
import { CustomRulesPage, RateLimitsPage } from '@/features/firewall/rules/pages'
import { readRuleSearch } from '@/features/firewall/rules/search'
import { FirewallSettingsPage } from '@/features/firewall/settings/FirewallSettingsPage'
import { readTraceSearch } from '@/features/firewall/trace/draft'
import { TracePage } from '@/features/firewall/trace/TracePage'

import { organization, zone } from './parents'

const ofZone = createRoute({ getParentRoute: () => zone, path: 'firewall', component: FirewallLayout })
const ofOrganization = createRoute({
  getParentRoute: () => organization,
  path: 'firewall',
  component: OrganizationFirewall,
})

const ruleTabs = <Parent extends AnyRoute, Path extends string>(getParentRoute: () => Parent, first: Path) =>
  [
    createRoute({ getParentRoute, path: first, validateSearch: readRuleSearch, component: CustomRulesPage }),
    createRoute({ getParentRoute, path: 'rate-limits', validateSearch: readRuleSearch, component: RateLimitsPage }),
    createRoute({ getParentRoute, path: 'managed-rules', validateSearch: readRuleSearch, component: ManagedRulesPage }),
  ] as const

const zoneTabs = [
  createRoute({ getParentRoute: () => ofZone, path: '/', validateSearch: readEventFilter, component: EventsPage }),
  ...ruleTabs(() => ofZone, 'custom-rules'),
  createRoute({ getParentRoute: () => ofZone, path: 'access-rules', component: AccessRulesPage }),
  createRoute({ getParentRoute: () => ofZone, path: 'trace', validateSearch: readTraceSearch, component: TracePage }),
  createRoute({ getParentRoute: () => ofZone, path: 'settings', component: FirewallSettingsPage }),
] as const

const organizationTabs = [
  ...ruleTabs(() => ofOrganization, '/'),
  createRoute({ getParentRoute: () => ofOrganization, path: 'access-rules', component: AccessRulesPage }),
] as const

export const firewall = ofZone.addChildren(zoneTabs)

export const organizationFirewall = [
  ofOrganization.addChildren(organizationTabs),
  createRoute({ getParentRoute: () => organization, path: 'lists', component: ListsPage }),
  createRoute({ getParentRoute: () => organization, path: 'lists/$listId', component: ListPage }),
] as const
