import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { zone } from './parents'

const layout = createRoute({
  getParentRoute: () => zone,
  path: 'traffic',
  component: lazyRouteComponent(() => import('@/features/balancing/TrafficLayout'), 'TrafficLayout'),
})
const getParentRoute = () => layout
const pages = () => import('@/features/balancing/pages')

const tabs = [
  createRoute({ getParentRoute, path: '/', component: lazyRouteComponent(pages, 'BalancersPage') }),
  createRoute({ getParentRoute, path: 'pools', component: lazyRouteComponent(pages, 'PoolsPage') }),
  createRoute({ getParentRoute, path: 'monitors', component: lazyRouteComponent(pages, 'MonitorsPage') }),
  createRoute({
    getParentRoute,
    path: 'spectrum',
    component: lazyRouteComponent(() => import('@/features/spectrum/ApplicationsPage'), 'ApplicationsPage'),
  }),
] as const

export const balancing = layout.addChildren(tabs)
