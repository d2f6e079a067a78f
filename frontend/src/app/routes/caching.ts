import { createRoute } from '@tanstack/react-router'

import { CachingLayout } from '@/features/caching/CachingLayout'
import { CacheRulesPage, ConfigurationPage } from '@/features/caching/pages'
import { readRuleSearch } from '@/features/firewall/rules/search'

import { zone } from './parents'

const layout = createRoute({ getParentRoute: () => zone, path: 'caching', component: CachingLayout })
const getParentRoute = () => layout

const tabs = [
  createRoute({ getParentRoute, path: '/', component: ConfigurationPage }),
  createRoute({ getParentRoute, path: 'rules', validateSearch: readRuleSearch, component: CacheRulesPage }),
] as const

export const caching = layout.addChildren(tabs)
