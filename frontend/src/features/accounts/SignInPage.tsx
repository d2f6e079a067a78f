import { Link, useRouter, useSearch } from '@tanstack/react-router'
import { useEffect } from 'react'

import { SsoSignIn } from '@/features/sso/SsoSignIn'

import { Doorway } from './Doorway'
import { returnPath } from './returnPath'
import { useSession } from './session'
import { SignInForm } from './SignInForm'

export function SignInPage() {
  const { next } = useSearch({ from: '/sign-in' })
  const { user, isExpired, sign_up } = useSession()
  const { history } = useRouter()
  useEffect(() => {
    if (user && !isExpired) history.replace(returnPath(next))
  }, [user, isExpired, history, next])
  const footer = (
    <>
      <Link to="/reset-password">Forgot your password?</Link>
      {sign_up === 'open' && <Link to="/sign-up">Create an account</Link>}
    </>
  )
  return (
    <Doorway title="Sign in" description="Manage your sites and their DNS." footer={footer}>
      <SignInForm>
        <SsoSignIn next={next} />
      </SignInForm>
    </Doorway>
  )
}
