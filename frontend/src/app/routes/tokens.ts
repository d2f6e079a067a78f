import { createRoute } from '@tanstack/react-router'

import { groupsQuery } from '@/features/tokens/queries'
import { OrganizationTokensPage, TokensPage } from '@/features/tokens/TokensPage'

import { preload } from '../queryClient'
import { organization, signedIn } from './parents'

const page = { path: 'api-tokens', loader: () => preload(groupsQuery) } as const

export const tokens = createRoute({ ...page, getParentRoute: () => signedIn, component: TokensPage })

export const organizationTokens = createRoute({
  ...page,
  getParentRoute: () => organization,
  component: OrganizationTokensPage,
})
