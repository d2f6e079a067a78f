import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import { hasStatus } from '@/api/errors'
import type { components } from '@/api/schema.gen'

import type { TailSearch } from '../search'
import type { Subject } from '../subject'

export type TailLine = components['schemas']['TailLine']

export const MAX_LINES = 200
const POLL_MS = 1000

/** All that has come since the tail was opened. */
interface Tail {
  cursor: string
  /** Newest first. */
  lines: TailLine[]
  seen: number
  skipped: number
}

export const filterOf = ({ path, host, client_ip, country, method, status, cache, only }: TailSearch) => ({
  ...{ host, client_ip, country, method, status },
  'path.contains': path,
  cache_status: cache,
  only_threats: only === 'threats' || undefined,
})

export const tailQuery = ({ route, ids, key }: Subject, search: TailSearch) =>
  queryOptions({
    // Apart from the subject's other queries, which every write refreshes.
    queryKey: ['live tail', key, search],
    queryFn: async ({ client, queryKey, signal }): Promise<Tail> => {
      const { cursor, lines = [], seen = 0, skipped = 0 } = client.getQueryData<Tail>(queryKey) ?? {}
      const query = { ...filterOf(search), cursor }
      const news = await result(api.GET(`${route}/analytics/tail`, { params: { path: ids, query }, signal }))
      return {
        cursor: news.cursor,
        lines: [...news.requests.toReversed(), ...lines].slice(0, MAX_LINES),
        seen: seen + news.requests.length,
        skipped: skipped + news.skipped,
      }
    },
    refetchInterval: ({ state: { error } }) => !(hasStatus(error, 400) || hasStatus(error, 403)) && POLL_MS,
    // Sharing compares by position, and every line moves. It would give each one a new identity.
    structuralSharing: false,
    gcTime: 0,
  })
