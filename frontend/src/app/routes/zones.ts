import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readFilter } from '@/features/dns/filter'
import { ZonesPage } from '@/features/zones/ZonesPage'
import { choiceParam, pageParam, textParam } from '@/ui/search'

import { learnOf, type Params, signedIn, zone } from './parents'

export const zones = createRoute({
  getParentRoute: () => signedIn,
  path: '/',
  validateSearch: (params: Params): { organization?: string; search?: string; page?: number } => ({
    organization: textParam(params.organization),
    search: textParam(params.search),
    page: pageParam(params.page),
  }),
  beforeLoad: ({ search }) => learnOf(search.organization),
  component: ZonesPage,
})

export const addSite = createRoute({
  getParentRoute: () => signedIn,
  path: 'add-site',
  component: lazyRouteComponent(() => import('@/features/onboarding/AddSitePage'), 'AddSitePage'),
})

export const zonePages = [
  createRoute({
    getParentRoute: () => zone,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/overview/OverviewPage'), 'OverviewPage'),
  }),
  createRoute({
    getParentRoute: () => zone,
    path: 'dns',
    validateSearch: readFilter,
    component: lazyRouteComponent(() => import('@/features/dns/DnsPage'), 'DnsPage'),
  }),
  createRoute({
    getParentRoute: () => zone,
    path: 'delivery',
    component: lazyRouteComponent(() => import('@/features/delivery/DeliveryPage'), 'DeliveryPage'),
  }),
  createRoute({
    getParentRoute: () => zone,
    path: 'setup',
    validateSearch: (params: Params): { step?: 'encryption' | 'activate' } => ({
      step: choiceParam(params.step, ['encryption', 'activate']),
    }),
    component: lazyRouteComponent(() => import('@/features/onboarding/SetupPage'), 'SetupPage'),
  }),
] as const
