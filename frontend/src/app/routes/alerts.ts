import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { organization } from './parents'

export const alerts = createRoute({
  getParentRoute: () => organization,
  path: 'alerts',
  component: lazyRouteComponent(() => import('@/features/alerts/AlertsPage'), 'AlertsPage'),
})
