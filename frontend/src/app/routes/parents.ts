/** The routes that the features' routes hang from. */

import { createRootRoute, createRoute, redirect } from '@tanstack/react-router'

import { sessionQuery } from '@/features/accounts/session'
import { userQuery } from '@/features/organizations/queries'
import { zoneQuery } from '@/features/zones/queries'

import { OrganizationLayout } from '../OrganizationLayout'
import { preload, queryClient } from '../queryClient'
import { Shell } from '../Shell'
import { ZoneLayout } from '../ZoneLayout'

export type Params = Record<string, unknown>

export const root = createRootRoute({
  beforeLoad: async () => ({ session: await preload(sessionQuery) }),
})

export const signedIn = createRoute({
  getParentRoute: () => root,
  id: 'signed-in',
  beforeLoad: async ({ context, location: { href } }) => {
    if (!context.session.user) redirect({ to: '/sign-in', search: href === '/' ? {} : { next: href }, throw: true })
    return { user: await preload(userQuery) }
  },
  component: Shell,
})

/** The user may have joined it since their organizations were loaded. */
export async function learnOf(accountId: string | undefined) {
  const known = queryClient.getQueryData(userQuery.queryKey)?.organizations ?? []
  if (accountId && !known.some(({ id }) => id === accountId)) {
    await queryClient.refetchQueries({ queryKey: userQuery.queryKey })
  }
}

export const organization = createRoute({
  getParentRoute: () => signedIn,
  path: 'organizations/$accountId',
  beforeLoad: ({ params }) => learnOf(params.accountId),
  component: OrganizationLayout,
})

export const zone = createRoute({
  getParentRoute: () => signedIn,
  path: 'zones/$zoneId',
  loader: async ({ params }) => learnOf((await preload(zoneQuery(params.zoneId))).account.id),
  component: ZoneLayout,
})
