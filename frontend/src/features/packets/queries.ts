import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import type { Listing } from '@/features/operator/queries'

type Schemas = components['schemas']

export type Flood = Schemas['Flood']
export type Limits = Schemas['PacketLimits']
export type PacketCounts = Schemas['PacketCounts']
export type PacketEdge = Schemas['PacketEdge']
export type Signature = Schemas['CountedSignature']
export type ListName = 'block' | 'allow'

export interface Period {
  since: string
  until?: string
}

const LIVE_MS = 1000
const POLL_MS = 5000
const ZONE_POLL_MS = 15_000
const FLOODS_PER_PAGE = 5

export const SIGNATURES = '/operator/packets/signatures'
export const SIGNATURE = `${SIGNATURES}/{signature_id}`
export const LIMITS = '/operator/packets/limits'
export const listPath = (name: ListName) => `/operator/packets/${name}_list` as const

const polled = <Data>(key: unknown[], refetchInterval: number | false, queryFn: () => Promise<Data>) =>
  queryOptions({
    queryKey: ['operator', 'packets', ...key],
    queryFn,
    refetchInterval,
    placeholderData: keepPreviousData,
  })

export const edgesQuery = polled(['edges'], LIVE_MS, () => result(api.GET('/operator/packets/edges')))

export const timelineQuery = (query: Period) =>
  polled(['timeline', query], POLL_MS, () => result(api.GET('/operator/packets/timeline', { params: { query } })))

export function floodsQuery(page?: number) {
  const query = { page, per_page: FLOODS_PER_PAGE }
  return polled(['floods', page], POLL_MS, () => body(api.GET('/operator/packets/floods', { params: { query } })))
}

export const addressesQuery = (name: ListName, query: Listing) =>
  polled([name, query], false, () => body(api.GET(listPath(name), { params: { query } })))

export const signaturesQuery = polled(['signatures'], POLL_MS, () => result(api.GET(SIGNATURES)))

export const limitsQuery = polled(['limits'], false, () => result(api.GET(LIMITS)))

export const zoneFloodsQuery = (zone_id: string, page: number) =>
  queryOptions({
    queryKey: ['DNS traffic', zone_id, 'floods', page],
    queryFn: () => {
      const params = { path: { zone_id }, query: { page, per_page: FLOODS_PER_PAGE } }
      return body(api.GET('/zones/{zone_id}/dns_traffic/floods', { params }))
    },
    refetchInterval: ZONE_POLL_MS,
  })
