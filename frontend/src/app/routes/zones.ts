import { createRoute } from '@tanstack/react-router'

import { DnsPage } from '@/features/dns/DnsPage'
import { readFilter } from '@/features/dns/filter'
import { AddSitePage } from '@/features/onboarding/AddSitePage'
import { SetupPage } from '@/features/onboarding/SetupPage'
import { organizationsQuery } from '@/features/organizations/queries'
import { OverviewPage } from '@/features/overview/OverviewPage'
import { ZonesPage } from '@/features/zones/ZonesPage'
import { choiceParam, pageParam, textParam } from '@/ui/search'

import { preload } from '../queryClient'
import { type Params, signedIn, zone } from './parents'

export const zones = createRoute({
  getParentRoute: () => signedIn,
  path: '/',
  validateSearch: (params: Params): { search?: string; page?: number } => ({
    search: textParam(params.search),
    page: pageParam(params.page),
  }),
  component: ZonesPage,
})

export const addSite = createRoute({
  getParentRoute: () => signedIn,
  path: 'add-site',
  loader: () => preload(organizationsQuery()),
  component: AddSitePage,
})

export const zonePages = [
  createRoute({ getParentRoute: () => zone, path: '/', component: OverviewPage }),
  createRoute({ getParentRoute: () => zone, path: 'dns', validateSearch: readFilter, component: DnsPage }),
  createRoute({
    getParentRoute: () => zone,
    path: 'setup',
    validateSearch: (params: Params): { step?: 'activate' } => ({ step: choiceParam(params.step, ['activate']) }),
    component: SetupPage,
  }),
] as const
