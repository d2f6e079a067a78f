import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { organization } from './parents'

export const approvals = [
  createRoute({
    getParentRoute: () => organization,
    path: 'approvals',
    component: lazyRouteComponent(() => import('@/features/approvals/ApprovalsPage'), 'ApprovalsPage'),
  }),
  createRoute({
    getParentRoute: () => organization,
    path: 'approvals/$proposalId',
    component: lazyRouteComponent(() => import('@/features/approvals/ProposalPage'), 'ProposalPage'),
  }),
] as const
