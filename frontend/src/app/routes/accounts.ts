import { createRoute, lazyRouteComponent } from '@tanstack/react-router'

import { factorsQuery } from '@/features/accounts/security/queries'
import { SignInPage } from '@/features/accounts/SignInPage'
import { textParam } from '@/ui/search'

import { preload } from '../queryClient'
import { type Params, root, signedIn } from './parents'

export const signedOutPages = [
  createRoute({
    getParentRoute: () => root,
    path: 'sign-in',
    validateSearch: (params: Params): { next?: string } => ({ next: textParam(params.next) }),
    component: SignInPage,
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'sign-up',
    component: lazyRouteComponent(() => import('@/features/accounts/SignUpPage'), 'SignUpPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'invitation',
    component: lazyRouteComponent(() => import('@/features/accounts/InvitationPage'), 'InvitationPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'reset-password',
    component: lazyRouteComponent(() => import('@/features/accounts/ResetPasswordPage'), 'ResetPasswordPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'verify-email',
    component: lazyRouteComponent(() => import('@/features/accounts/VerifyEmailPage'), 'VerifyEmailPage'),
  }),
] as const

const layout = createRoute({
  getParentRoute: () => signedIn,
  path: 'profile',
  component: lazyRouteComponent(() => import('@/features/accounts/profile/ProfilePage'), 'ProfileLayout'),
})

// Written inside `addChildren`, their paths would be typed as `any`.
const tabs = [
  createRoute({
    getParentRoute: () => layout,
    path: '/',
    component: lazyRouteComponent(() => import('@/features/accounts/profile/ProfilePage'), 'ProfilePage'),
  }),
  createRoute({
    getParentRoute: () => layout,
    path: 'security',
    loader: () => preload(factorsQuery),
    component: lazyRouteComponent(() => import('@/features/accounts/security/SecurityPage'), 'SecurityPage'),
  }),
] as const

export const profile = layout.addChildren(tabs)
