import { keepPreviousData, queryOptions, useQueries, useQuery } from '@tanstack/react-query'

import { api, body, versioned } from '@/api/client'
import type { Member, Zone } from '@/api/types'
import { accountPath, LARGEST_PAGE } from '@/features/organizations/queries'
import { zoneQuery, zonesQuery } from '@/features/zones/queries'
import { choiceParam } from '@/ui/search'

export interface MemberFilter {
  search?: string
  status?: 'accepted' | 'pending'
  page?: number
}

export const memberPath = (accountId: string, memberId: string) => ({
  path: { account_id: accountId, member_id: memberId },
})

const listMembers = (accountId: string, query: MemberFilter & { per_page?: number }, signal: AbortSignal) =>
  body(api.GET('/accounts/{account_id}/members', { params: { ...accountPath(accountId), query }, signal }))

export const membersQuery = (accountId: string, filter: MemberFilter) =>
  queryOptions({
    queryKey: ['organization', accountId, 'members', filter],
    queryFn: ({ signal }) => listMembers(accountId, filter, signal),
    placeholderData: keepPreviousData,
  })

/** Without invitations, and without memberships that have ended. */
export const everyMemberQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'every member'],
    queryFn: async ({ signal }) => {
      const members: Member[] = []
      for (let page = 1, pages = 1; page <= pages; page++) {
        const found = await listMembers(accountId, { status: 'accepted', page, per_page: LARGEST_PAGE }, signal)
        members.push(...found.result.filter(({ has_ended }) => !has_ended))
        pages = found.result_info.total_pages
      }
      return members
    },
  })

export const readMember = (accountId: string, memberId: string) =>
  versioned(api.GET('/accounts/{account_id}/members/{member_id}', { params: memberPath(accountId, memberId) }))

export const zoneChoicesQuery = (accountId: string, search?: string) => zonesQuery({ accountId, search, perPage: 200 })

/**
 * A role names its zones by id alone. Most organizations' zones fit in one request; beyond that, the first `lookups`
 * of the missing `ids` are fetched singly. Undefined until the first request is answered.
 */
export function useKnownZones(accountId: string, ids: string[], lookups: number) {
  const first = useQuery({ ...zoneChoicesQuery(accountId), staleTime: 30_000 })
  const known = new Map<string, Zone>(first.data?.result.map((zone) => [zone.id, zone]))
  const hasMore = (first.data?.result_info.total_pages ?? 0) > 1
  const missing = hasMore ? [...new Set(ids)].filter((id) => !known.has(id)).slice(0, lookups) : []
  for (const { data } of useQueries({ queries: missing.map(zoneQuery) })) {
    if (data?.account.id === accountId) known.set(data.id, data)
  }
  return first.isPending ? undefined : known
}

export const statusParam = (value: unknown) => choiceParam(value, ['accepted', 'pending'])
