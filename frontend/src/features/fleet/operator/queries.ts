import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

export type Edge = components['schemas']['Edge']
export type EdgeGroup = components['schemas']['EdgeGroup']
export type EdgeRevocation = components['schemas']['EdgeRevocation']

const LIVE_MS = 3000
const EVERY_GROUP = 5000

export const edgePath = (id: string) => ({ path: { edge_id: id } })

const live = <Data>(key: unknown[], read: () => Promise<Data>) =>
  queryOptions({
    queryKey: ['operator', 'fleet', ...key],
    queryFn: read,
    placeholderData: keepPreviousData,
    refetchInterval: LIVE_MS,
  })

export const edgesQuery = (page?: number) =>
  live(['edges', page], () => body(api.GET('/operator/edges', { params: { query: { page } } })))

export const edgeQuery = (id: string) =>
  live(['edge', id], () => result(api.GET('/operator/edges/{edge_id}', { params: edgePath(id) })))

export const refusalsQuery = (id: string, page?: number) =>
  live(['refusals', id, page], () =>
    body(api.GET('/operator/edges/{edge_id}/refusals', { params: { ...edgePath(id), query: { page } } })),
  )

export const crashesQuery = (id: string, page?: number) =>
  live(['crashes', id, page], () =>
    body(api.GET('/operator/edges/{edge_id}/crashes', { params: { ...edgePath(id), query: { page } } })),
  )

export const invitationsQuery = (page?: number) =>
  live(['invitations', page], () => body(api.GET('/operator/edge_invitations', { params: { query: { page } } })))

export const revocationsQuery = (page?: number) =>
  queryOptions({
    queryKey: ['operator', 'fleet', 'revocations', page],
    queryFn: () => body(api.GET('/operator/edge_revocations', { params: { query: { page } } })),
    placeholderData: keepPreviousData,
  })

export const groupsQuery = queryOptions({
  queryKey: ['operator', 'fleet', 'groups'],
  queryFn: () => result(api.GET('/operator/edge_groups', { params: { query: { per_page: EVERY_GROUP } } })),
})
