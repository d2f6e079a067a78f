import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result, versioned } from '@/api/client'
import type { components } from '@/api/schema.gen'

export type Proposal = components['schemas']['Proposal']
export type Rule = components['schemas']['TwoPersonRule']

export interface Wanted {
  status: 'draft' | 'awaiting_approval' | 'closed'
  'zone.id'?: string
  page?: number
  per_page?: number
}

export const PROPOSAL = '/accounts/{account_id}/proposals/{proposal_id}'

export const proposalPath = (accountId: string, proposalId: string) => ({
  path: { account_id: accountId, proposal_id: proposalId },
})

// Their keys begin with "zones", so that every save in a site refreshes them.

export const proposalsQuery = (accountId: string, query: Wanted) =>
  queryOptions({
    queryKey: ['zones', 'proposals', accountId, query],
    queryFn: () =>
      body(api.GET('/accounts/{account_id}/proposals', { params: { path: { account_id: accountId }, query } })),
    placeholderData: keepPreviousData,
  })

export const proposalQuery = (accountId: string, proposalId: string) =>
  queryOptions({
    queryKey: ['zones', 'proposal', proposalId],
    queryFn: () => versioned(api.GET(PROPOSAL, { params: proposalPath(accountId, proposalId) })),
  })

/** A draft's edits are read anew when its steps change, and never shown for other steps. */
export const proposedEditsQuery = (accountId: string, { id, steps }: Proposal, page: number) =>
  queryOptions({
    queryKey: ['proposed edits', id, steps, page],
    queryFn: () =>
      body(api.GET(`${PROPOSAL}/edits`, { params: { ...proposalPath(accountId, id), query: { page, per_page: 50 } } })),
  })

export const ruleQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'two-person rule'],
    queryFn: () =>
      versioned(api.GET('/accounts/{account_id}/two_person_rule', { params: { path: { account_id: accountId } } })),
  })

export const startDraft = (zoneId: string) =>
  result(api.POST('/zones/{zone_id}/drafts', { params: { path: { zone_id: zoneId } } }))
