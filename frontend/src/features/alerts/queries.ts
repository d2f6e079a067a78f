import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { accountPath } from '@/features/organizations/queries'

type Schemas = components['schemas']

type AlertKind = Schemas['AvailableAlert']
export type Delivery = Schemas['AlertDelivery']
export type Incident = Schemas['Incident']
export type Policy = Schemas['AlertPolicy']
export type Webhook = Schemas['Webhook']

const LIVE_MS = 5000
const QUEUED_MS = 1000
const PER_PAGE = 10

const ALERTING = '/accounts/{account_id}/alerting/v3'
export const POLICIES = `${ALERTING}/policies`
export const POLICY = `${POLICIES}/{policy_id}`
export const WEBHOOKS = `${ALERTING}/destinations/webhooks`
export const WEBHOOK = `${WEBHOOKS}/{webhook_id}`
export const INCIDENTS = `${ALERTING}/incidents`
export const HISTORY = `${ALERTING}/history`

export const kindsQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['alert kinds'],
    queryFn: async (): Promise<AlertKind[]> =>
      Object.values(await result(api.GET(`${ALERTING}/available_alerts`, { params: accountPath(accountId) }))).flat(),
    staleTime: Infinity,
  })

export const policiesQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'alert policies'],
    queryFn: () => result(api.GET(POLICIES, { params: accountPath(accountId) })),
  })

export const webhooksQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'webhooks'],
    queryFn: () => result(api.GET(WEBHOOKS, { params: accountPath(accountId) })),
    refetchInterval: LIVE_MS,
  })

const pageOf = (accountId: string, page?: number) => ({
  params: { ...accountPath(accountId), query: { page, per_page: PER_PAGE } },
})

export const incidentsQuery = (accountId: string, page?: number) =>
  queryOptions({
    queryKey: ['organization', accountId, 'incidents', page],
    queryFn: () => body(api.GET(INCIDENTS, pageOf(accountId, page))),
    placeholderData: keepPreviousData,
    refetchInterval: LIVE_MS,
  })

export const deliveriesQuery = (accountId: string, page?: number) =>
  queryOptions({
    queryKey: ['organization', accountId, 'alert deliveries', page],
    queryFn: () => body(api.GET(HISTORY, pageOf(accountId, page))),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.result[0]?.status === 'queued' ? QUEUED_MS : LIVE_MS),
  })
