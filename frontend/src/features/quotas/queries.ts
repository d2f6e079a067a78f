import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { accountPath } from '@/features/organizations/queries'

export type Quotas = components['schemas']['Quotas']
export type Usage = components['schemas']['QuotaUsage']

export const defaultQuotasQuery = queryOptions({
  queryKey: ['operator', 'quotas'],
  queryFn: () => result(api.GET('/operator/quotas')),
})

export const hostedQuotasQuery = (id: string) =>
  queryOptions({
    queryKey: ['operator', 'quotas', id],
    queryFn: () => result(api.GET('/operator/organizations/{account_id}/quotas', { params: accountPath(id) })),
  })

export const hostedUsageQuery = (id: string) =>
  queryOptions({
    queryKey: ['operator', 'usage', id],
    queryFn: () => result(api.GET('/operator/organizations/{account_id}/quota_usage', { params: accountPath(id) })),
  })

export const usageQuery = (id: string) =>
  queryOptions({
    queryKey: ['organization', id, 'usage'],
    queryFn: () => result(api.GET('/accounts/{account_id}/quota_usage', { params: accountPath(id) })),
  })
