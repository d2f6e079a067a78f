import { createRoute } from '@tanstack/react-router'

import { InvitationPage } from '@/features/accounts/InvitationPage'
import { ProfileLayout, ProfilePage } from '@/features/accounts/profile/ProfilePage'
import { ResetPasswordPage } from '@/features/accounts/ResetPasswordPage'
import { factorsQuery } from '@/features/accounts/security/queries'
import { SecurityPage } from '@/features/accounts/security/SecurityPage'
import { SignInPage } from '@/features/accounts/SignInPage'
import { SignUpPage } from '@/features/accounts/SignUpPage'
import { VerifyEmailPage } from '@/features/accounts/VerifyEmailPage'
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
  createRoute({ getParentRoute: () => root, path: 'sign-up', component: SignUpPage }),
  createRoute({ getParentRoute: () => root, path: 'invitation', component: InvitationPage }),
  createRoute({ getParentRoute: () => root, path: 'reset-password', component: ResetPasswordPage }),
  createRoute({ getParentRoute: () => root, path: 'verify-email', component: VerifyEmailPage }),
] as const

const layout = createRoute({ getParentRoute: () => signedIn, path: 'profile', component: ProfileLayout })

// Written inside `addChildren`, their paths would be typed as `any`.
const tabs = [
  createRoute({ getParentRoute: () => layout, path: '/', component: ProfilePage }),
  createRoute({
    getParentRoute: () => layout,
    path: 'security',
    loader: () => preload(factorsQuery),
    component: SecurityPage,
  }),
] as const

export const profile = layout.addChildren(tabs)
