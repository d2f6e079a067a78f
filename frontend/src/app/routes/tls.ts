import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { zone } from './parents'

const layout = createRoute({
  getParentRoute: () => zone,
  path: 'ssl-tls',
  component: lazyRouteComponent(() => import('@/features/tls/TlsLayout'), 'TlsLayout'),
})

const getParentRoute = () => layout

const tabs = [
  createRoute({
    getParentRoute,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/tls/mode/ModePage'), 'ModePage'),
  }),
  createRoute({
    getParentRoute,
    path: 'edge-certificates',
    component: lazyRouteComponent(() => import('@/features/tls/edge/EdgePage'), 'EdgePage'),
  }),
  createRoute({
    getParentRoute,
    path: 'origin',
    component: lazyRouteComponent(() => import('@/features/tls/origin/OriginPage'), 'OriginPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'client-certificates',
    component: lazyRouteComponent(() => import('@/features/tls/clients/ClientsPage'), 'ClientsPage'),
  }),
] as const

export const tls = layout.addChildren(tabs)
