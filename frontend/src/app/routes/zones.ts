import { createRoute } from '@tanstack/react-router'

import { DeliveryPage } from '@/features/delivery/DeliveryPage'
import { DnsPage } from '@/features/dns/DnsPage'
import { readFilter } from '@/features/dns/filter'
import { AddSitePage } from '@/features/onboarding/AddSitePage'
import { SetupPage } from '@/features/onboarding/SetupPage'
import { OverviewPage } from '@/features/overview/OverviewPage'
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
  component: AddSitePage,
})

export const zonePages = [
  createRoute({ getParentRoute: () => zone, path: '/', component: OverviewPage }),
  createRoute({ getParentRoute: () => zone, path: 'dns', validateSearch: readFilter, component: DnsPage }),
  createRoute({ getParentRoute: () => zone, path: 'delivery', component: DeliveryPage }),
  createRoute({
    getParentRoute: () => zone,
    path: 'setup',
    validateSearch: (params: Params): { step?: 'encryption' | 'activate' } => ({
      step: choiceParam(params.step, ['encryption', 'activate']),
    }),
    component: SetupPage,
  }),
] as const
