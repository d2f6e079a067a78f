import { createRoute, createRouter } from '@tanstack/react-router'

import { queryString } from '@/api/curl'

import { ErrorPage, LoadingPage, NotFoundPage } from './fallbacks'
import { profile, signedOutPages } from './routes/accounts'
import { alerts } from './routes/alerts'
import { analytics, organizationAnalytics } from './routes/analytics'
import { approvals } from './routes/approvals'
import { organizationLog, userLog } from './routes/audit'
import { balancing } from './routes/balancing'
import { caching } from './routes/caching'
import { firewall, organizationFirewall } from './routes/firewall'
import { history, organizationHistory } from './routes/history'
import { marketplace } from './routes/marketplace'
import { operator } from './routes/operator'
import { organizations, teamPages } from './routes/organizations'
import { organization, root, signedIn, zone } from './routes/parents'
import { ownApps } from './routes/publishing'
import { ssoDoorways, ssoSettings } from './routes/sso'
import { tls } from './routes/tls'
import { organizationTokens, tokens } from './routes/tokens'
import { bulkRedirects, traffic } from './routes/traffic'
import { addSite, zonePages, zones } from './routes/zones'

const notFound = createRoute({ getParentRoute: () => signedIn, path: '$', component: NotFoundPage })

const routeTree = root.addChildren([
  ...signedOutPages,
  ...ssoDoorways,
  signedIn.addChildren([
    zones,
    addSite,
    profile,
    organizations,
    tokens,
    userLog,
    operator,
    organization.addChildren([
      ...teamPages,
      ...organizationFirewall,
      ...bulkRedirects,
      ...ownApps,
      organizationAnalytics,
      organizationHistory,
      ...approvals,
      organizationLog,
      organizationTokens,
      ssoSettings,
      alerts,
    ]),
    zone.addChildren([...zonePages, analytics, tls, firewall, caching, traffic, balancing, history, marketplace]),
    notFound,
  ]),
])

export const router = createRouter({
  routeTree,
  // The default reads values as JSON, which would turn a search for 1.10 into one for 1.1.
  parseSearch: (search) => Object.fromEntries(new URLSearchParams(search)),
  stringifySearch: queryString,
  // Nothing typed for one site may carry over to another.
  defaultRemountDeps: ({ routeId, params }) => routeId.includes('$') && params,
  // A page's code is fetched while the pointer rests on its link. What a loader read is React Query's to keep.
  defaultPreload: 'intent',
  defaultPreloadStaleTime: 0,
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
