import { type QueryClient, queryOptions, useMutation, useQueryClient } from '@tanstack/react-query'
import { useRouter } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import type { User } from '@/api/types'

interface Session {
  user: User | null
  /** The API stopped accepting `user`'s cookie while the dashboard was open. */
  isExpired?: boolean
}

export const sessionQuery = queryOptions({
  queryKey: ['session'],
  queryFn: (): Promise<Session> => result(api.GET('/session')),
  staleTime: 'static',
  gcTime: Infinity,
})

export function expireSession(client: QueryClient) {
  client.setQueryData(sessionQuery.queryKey, (session) => (session?.user ? { ...session, isExpired: true } : session))
}

export function useSignIn() {
  const client = useQueryClient()
  const router = useRouter()
  return useMutation({
    mutationFn: (credentials: { email: string; password: string }) =>
      result(api.POST('/session', { body: credentials })),
    onSuccess: ({ user }) => {
      client.setQueryData(sessionQuery.queryKey, { user })
      // Whatever failed while the sign-in was expired is tried again.
      void client.invalidateQueries()
      void router.invalidate()
    },
  })
}

/** Loads the sign-in page afresh, so that nothing of this user's stays in memory. */
export const leave = () => location.assign('/sign-in')

export const signOut = () => result(api.DELETE('/session'))
