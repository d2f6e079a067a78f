import { type QueryClient, queryOptions, useQueryClient, useSuspenseQuery } from '@tanstack/react-query'
import { useRouter } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import type { Session } from '@/api/types'

interface KnownSession extends Session {
  /** The API stopped accepting `user`'s cookie while the dashboard was open. */
  isExpired?: boolean
}

/** As it was when the dashboard loaded, or when someone signed in. */
export const sessionQuery = queryOptions({
  queryKey: ['session'],
  queryFn: (): Promise<KnownSession> => result(api.GET('/session')),
  staleTime: 'static',
  gcTime: Infinity,
})

export const useSession = () => useSuspenseQuery(sessionQuery).data

/** As it is now, for its factor and its proofs, which change. */
export const presentSessionQuery = queryOptions({
  queryKey: ['session', 'present'],
  queryFn: () => result(api.GET('/session')),
  staleTime: 0,
  gcTime: 0,
})

export function expireSession(client: QueryClient) {
  client.setQueryData(sessionQuery.queryKey, (session) => (session?.user ? { ...session, isExpired: true } : session))
}

/** Takes a finished sign-in into use. */
export function useEnter() {
  const client = useQueryClient()
  const router = useRouter()
  return (session: Session) => {
    const before = client.getQueryData(sessionQuery.queryKey)?.user
    // Nothing of another user's may stay in memory.
    if (before && before.id !== session.user?.id) {
      location.reload()
      return
    }
    client.setQueryData(sessionQuery.queryKey, session)
    // Whatever failed while the sign-in was expired is tried again.
    void client.invalidateQueries()
    void router.invalidate()
  }
}

/** Loads the sign-in page afresh, so that nothing of this user's stays in memory. */
export const leave = () => location.assign('/sign-in')

export const signOut = () => result(api.DELETE('/session'))
