import { createRoute } from '@tanstack/react-router'

import { groupsQuery } from '@/features/tokens/queries'
import { OrganizationTokensPage, TokensPage } from '@/features/tokens/TokensPage'

import { preload } from '../queryClient'
import { organization, signedIn } from './parents'

const loader = () => preload(groupsQuery)

export const tokens = createRoute({ path: 'api-tokens', loader, getParentRoute: () => signedIn, component: TokensPage })

export const organizationTokens = createRoute({
  path: 'api-tokens',
  loader,
  getParentRoute: () => organization,
  component: OrganizationTokensPage,
})
