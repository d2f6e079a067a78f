import { Loader } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { getRouteApi, Link } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import { queryString } from '@/api/curl'
import { Doorway } from '@/features/accounts/Doorway'
import { returnPath } from '@/features/accounts/returnPath'
import { useSession } from '@/features/accounts/session'
import { Notice } from '@/ui/Notice'

import type { Callback } from './callback'

const route = getRouteApi('/sso/callback/$accountId')

async function finish(account_id: string, { code, state, iss, error = '' }: Callback) {
  if (!code || !state) {
    // Anyone can write this address, so it lends our page no more than an error's code.
    const reason = /^[a-z_]{1,40}$/.test(error) ? ` (${error})` : ''
    throw new Error(`The provider did not sign you in${reason}.`)
  }
  const { purpose, next } = await result(api.POST('/session/sso/callback', { body: { account_id, code, state, iss } }))
  // The sign-in page asks for the second factor, if there is one. Loading afresh forgets any earlier user.
  location.replace(purpose === 'sign_in' ? `/sign-in${queryString({ next })}` : returnPath(next))
  return purpose
}

/** Where the provider sends the browser back to. */
export function CallbackPage() {
  const { accountId } = route.useParams()
  const callback = route.useSearch()
  const { user } = useSession()
  // As a query it runs once, however often the page is drawn. A code works only once.
  const { error } = useQuery({
    queryKey: ['sso callback', accountId, callback],
    queryFn: () => finish(accountId, callback),
    staleTime: 'static',
    retry: false,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  })
  if (!error) {
    return (
      <Doorway title="One moment" description="Checking the provider’s answer.">
        <Loader role="status" aria-label="Loading" />
      </Doorway>
    )
  }
  const footer = user ? (
    <Link to="/">Back to the dashboard</Link>
  ) : (
    <>
      <Link to="/sso">Try again</Link>
      <Link to="/sign-in">Sign in another way</Link>
    </>
  )
  return (
    <Doorway title="Single sign-on did not work" footer={footer}>
      <Notice tone="bad">{error.message}</Notice>
    </Doorway>
  )
}
