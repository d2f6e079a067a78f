import { createRoute } from '@tanstack/react-router'

import { ListPage } from '@/features/firewall/lists/ListPage'
import { readRuleSearch as validateSearch } from '@/features/firewall/rules/search'
import { BulkRedirectsPage } from '@/features/traffic/bulk/BulkRedirectsPage'
import { PageRulesPage } from '@/features/traffic/pageRules/PageRulesPage'
import { RedirectsPage, RequestHeadersPage, ResponseHeadersPage, RewritesPage } from '@/features/traffic/pages'
import { RulesLayout } from '@/features/traffic/RulesLayout'

import { organization, zone } from './parents'

const layout = createRoute({ getParentRoute: () => zone, path: 'rules', component: RulesLayout })
const getParentRoute = () => layout

const tabs = [
  createRoute({ getParentRoute, path: '/', validateSearch, component: RedirectsPage }),
  createRoute({ getParentRoute, path: 'page-rules', component: PageRulesPage }),
  createRoute({ getParentRoute, path: 'rewrites', validateSearch, component: RewritesPage }),
  createRoute({ getParentRoute, path: 'request-headers', validateSearch, component: RequestHeadersPage }),
  createRoute({ getParentRoute, path: 'response-headers', validateSearch, component: ResponseHeadersPage }),
] as const

export const traffic = layout.addChildren(tabs)

export const bulkRedirects = [
  createRoute({ getParentRoute: () => organization, path: 'redirects', validateSearch, component: BulkRedirectsPage }),
  createRoute({ getParentRoute: () => organization, path: 'redirects/$listId', component: ListPage }),
] as const
