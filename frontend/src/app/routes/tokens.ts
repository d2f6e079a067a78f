import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { groupsQuery } from '@/features/tokens/queries'

import { preload } from '../queryClient'
import { organization, signedIn } from './parents'

const loader = () => preload(groupsQuery)

export const tokens = createRoute({
  path: 'api-tokens',
  loader,
  getParentRoute: () => signedIn,
  component: lazyRouteComponent(() => import('@/features/tokens/TokensPage'), 'TokensPage'),
})

export const organizationTokens = createRoute({
  path: 'api-tokens',
  loader,
  getParentRoute: () => organization,
  component: lazyRouteComponent(() => import('@/features/tokens/TokensPage'), 'OrganizationTokensPage'),
})
