import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { readCallback } from '@/features/sso/callback'
import { SsoSignInPage } from '@/features/sso/SsoSignIn'
import { textParam } from '@/ui/search'

import { organization, type Params, root } from './parents'

export const ssoDoorways = [
  createRoute({
    getParentRoute: () => root,
    path: 'sso',
    validateSearch: (params: Params): { name?: string; next?: string } => ({
      name: textParam(params.name),
      next: textParam(params.next),
    }),
    component: SsoSignInPage,
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'sso/callback/$accountId',
    validateSearch: readCallback,
    component: lazyRouteComponent(() => import('@/features/sso/CallbackPage'), 'CallbackPage'),
  }),
] as const

export const ssoSettings = createRoute({
  getParentRoute: () => organization,
  path: 'sso',
  component: lazyRouteComponent(() => import('@/features/sso/SsoSettingsPage'), 'SsoSettingsPage'),
})
