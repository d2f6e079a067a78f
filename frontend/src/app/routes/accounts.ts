import { createRoute } from '@tanstack/react-router'

import { SignInPage } from '@/features/accounts/SignInPage'
import { textParam } from '@/ui/search'

import { type Params, root } from './parents'

export const signedOutPages = [
  createRoute({
    getParentRoute: () => root,
    path: 'sign-in',
    validateSearch: (params: Params): { next?: string } => ({ next: textParam(params.next) }),
    component: SignInPage,
  }),
] as const
