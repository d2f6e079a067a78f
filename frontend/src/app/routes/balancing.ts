import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { TrafficLayout } from '@/features/balancing/TrafficLayout'

import { zone } from './parents'

const layout = createRoute({ getParentRoute: () => zone, path: 'traffic', component: TrafficLayout })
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
