import { Text, Title } from '@mantine/core'
import { useSuspenseQuery } from '@tanstack/react-query'
import { useRouter, useSearch } from '@tanstack/react-router'
import { useEffect } from 'react'

import { Logo } from '@/ui/Logo'
import { DocumentTitle } from '@/ui/Page'

import { returnPath } from './returnPath'
import { sessionQuery } from './session'
import { SignInForm } from './SignInForm'
import classes from './SignInPage.module.css'

export function SignInPage() {
  const { next } = useSearch({ from: '/sign-in' })
  const { user, isExpired } = useSuspenseQuery(sessionQuery).data
  const { history } = useRouter()
  useEffect(() => {
    if (user && !isExpired) history.replace(returnPath(next))
  }, [user, isExpired, history, next])
  return (
    <div className={classes.page}>
      <DocumentTitle parts={['Sign in']} />
      <header className={classes.cloth}>
        <Logo />
        <div className={classes.pitch}>
          <p className={classes.headline}>Your own edge, woven in.</p>
          <p className={classes.promise}>
            DNS and a reverse proxy on servers you run. Every change is checked before it is saved, and comes with a
            receipt from the edges that serve it.
          </p>
        </div>
      </header>
      <main className={classes.main}>
        <div className={classes.form}>
          <Title order={1}>Sign in</Title>
          <Text c="dimmed" mt={4} mb="xl">
            Manage your sites and their DNS.
          </Text>
          <SignInForm />
        </div>
      </main>
    </div>
  )
}
