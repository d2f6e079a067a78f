import { type AnyRoute, createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readPeriod, readTailSearch } from '@/features/analytics/search'

import { organization, zone } from './parents'

const pages = () => import('@/features/analytics/pages')

const ofZone = createRoute({
  getParentRoute: () => zone,
  path: 'analytics',
  component: lazyRouteComponent(pages, 'ZoneAnalytics'),
})
const ofOrganization = createRoute({
  getParentRoute: () => organization,
  path: 'analytics',
  component: lazyRouteComponent(pages, 'OrganizationAnalytics'),
})

const TrafficPage = lazyRouteComponent(pages, 'TrafficPage')
const TailPage = lazyRouteComponent(pages, 'TailPage')

const tabs = <Parent extends AnyRoute>(getParentRoute: () => Parent) =>
  [
    createRoute({ getParentRoute, path: '/', validateSearch: readPeriod, component: TrafficPage }),
    createRoute({ getParentRoute, path: 'tail', validateSearch: readTailSearch, component: TailPage }),
  ] as const

const zoneTabs = [
  ...tabs(() => ofZone),
  createRoute({ getParentRoute: () => ofZone, path: 'privacy', component: lazyRouteComponent(pages, 'PrivacyPage') }),
] as const
const organizationTabs = tabs(() => ofOrganization)

export const analytics = ofZone.addChildren(zoneTabs)
export const organizationAnalytics = ofOrganization.addChildren(organizationTabs)
