import { MutationCache, QueryCache, QueryClient, type QueryExecuteOptions, type QueryKey } from '@tanstack/react-query'
import { notFound } from '@tanstack/react-router'

import { OVERTAKEN } from '@/api/editing'
import { ApiError, hasCode, hasStatus } from '@/api/errors'
import { watchStaging } from '@/api/staging'
import { expireSession } from '@/features/accounts/session'

function onError(error: Error) {
  if (hasStatus(error, 401)) expireSession(queryClient)
  if (hasStatus(error, 403) || hasStatus(error, 404)) refreshPermissions()
  if (hasCode(error, OVERTAKEN)) void queryClient.invalidateQueries()
}

/** A refusal of something on offer means that roles have changed since the page was drawn. */
function refreshPermissions() {
  const carriesPermissions = (data: unknown) =>
    typeof data === 'object' && data !== null && ('permissions' in data || 'organizations' in data)
  void queryClient.invalidateQueries({
    // Never one that failed, or its own refusal would start this again.
    predicate: ({ state }) => state.error === null && state.fetchStatus === 'idle' && carriesPermissions(state.data),
  })
}

const mayPass = (error: Error) => error instanceof ApiError && (error.status === 0 || error.status >= 500)

export const queryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    queries: { staleTime: 1000, networkMode: 'always', retry: (failures, error) => failures < 1 && mayPass(error) },
    // A write that cannot be sent fails now, instead of going out unannounced when the network returns.
    mutations: { networkMode: 'always' },
  },
})

// The same addresses now answer with a draft, or with the live site again.
watchStaging(() => void queryClient.invalidateQueries({ queryKey: ['zones'] }))

/** What a route needs before it shows. Cached data will do, since the page refreshes it. */
export const preload = <Data, Key extends QueryKey>(options: QueryExecuteOptions<Data, Error, Data, Data, Key>) =>
  queryClient.query({ ...options, staleTime: 'static' }).catch((error: unknown) => {
    if (hasStatus(error, 404)) notFound({ throw: true })
    throw error
  })
