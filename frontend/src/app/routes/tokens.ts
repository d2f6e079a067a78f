import { createRoute } from '@tanstack/react-router'

import { organizationsQuery } from '@/features/organizations/queries'
import { TokensPage } from '@/features/tokens/TokensPage'

import { preload } from '../queryClient'
import { signedIn } from './parents'

export const tokens = createRoute({
  getParentRoute: () => signedIn,
  path: 'api-tokens',
  loader: () => preload(organizationsQuery()),
  component: TokensPage,
})
