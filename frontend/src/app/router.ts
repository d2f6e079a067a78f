import { createRootRoute, createRoute, createRouter, redirect } from '@tanstack/react-router'

import { queryString } from '@/api/curl'
import { sessionQuery } from '@/features/accounts/session'
import { SignInPage } from '@/features/accounts/SignInPage'
import { DnsPage } from '@/features/dns/DnsPage'
import { readFilter } from '@/features/dns/filter'
import { AddSitePage } from '@/features/onboarding/AddSitePage'
import { SetupPage } from '@/features/onboarding/SetupPage'
import { organizationsQuery } from '@/features/organizations/queries'
import { OverviewPage } from '@/features/overview/OverviewPage'
import { TokensPage } from '@/features/tokens/TokensPage'
import { zoneQuery } from '@/features/zones/queries'
import { ZonesPage } from '@/features/zones/ZonesPage'
import { choiceParam, pageParam, textParam } from '@/ui/search'

import { ErrorPage, LoadingPage, NotFoundPage } from './fallbacks'
import { preload } from './queryClient'
import { Shell } from './Shell'

type Params = Record<string, unknown>

const root = createRootRoute({
  beforeLoad: async () => ({ session: await preload(sessionQuery) }),
})

const signIn = createRoute({
  getParentRoute: () => root,
  path: 'sign-in',
  validateSearch: (params: Params): { next?: string } => ({ next: textParam(params.next) }),
  component: SignInPage,
})

const signedIn = createRoute({
  getParentRoute: () => root,
  id: 'signed-in',
  beforeLoad: ({ context, location: { href } }) => {
    if (!context.session.user) redirect({ to: '/sign-in', search: href === '/' ? {} : { next: href }, throw: true })
  },
  component: Shell,
})

const zones = createRoute({
  getParentRoute: () => signedIn,
  path: '/',
  validateSearch: (params: Params): { search?: string; page?: number } => ({
    search: textParam(params.search),
    page: pageParam(params.page),
  }),
  component: ZonesPage,
})

const addSite = createRoute({
  getParentRoute: () => signedIn,
  path: 'add-site',
  loader: () => preload(organizationsQuery()),
  component: AddSitePage,
})

const tokens = createRoute({
  getParentRoute: () => signedIn,
  path: 'api-tokens',
  loader: () => preload(organizationsQuery()),
  component: TokensPage,
})

const notFound = createRoute({ getParentRoute: () => signedIn, path: '$', component: NotFoundPage })

const zone = createRoute({
  getParentRoute: () => signedIn,
  path: 'zones/$zoneId',
  loader: ({ params }) => preload(zoneQuery(params.zoneId)),
})

const zonePages = [
  createRoute({ getParentRoute: () => zone, path: '/', component: OverviewPage }),
  createRoute({ getParentRoute: () => zone, path: 'dns', validateSearch: readFilter, component: DnsPage }),
  createRoute({
    getParentRoute: () => zone,
    path: 'setup',
    validateSearch: (params: Params): { step?: 'activate' } => ({ step: choiceParam(params.step, ['activate']) }),
    component: SetupPage,
  }),
] as const

export const router = createRouter({
  routeTree: root.addChildren([
    signIn,
    signedIn.addChildren([zones, addSite, tokens, zone.addChildren(zonePages), notFound]),
  ]),
  // The default reads values as JSON, which would turn a search for 1.10 into one for 1.1.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch: queryString,
  // Nothing typed for one site may carry over to another.
  defaultRemountDeps: ({ routeId, params }) => routeId.includes('$') && params,
  defaultPendingComponent: LoadingPage,
  defaultPendingMs: 300,
  defaultPendingMinMs: 0,
  defaultErrorComponent: ErrorPage,
  defaultNotFoundComponent: NotFoundPage,
  scrollRestoration: true,
})

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router
  }
}
