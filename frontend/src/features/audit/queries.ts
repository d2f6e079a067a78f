import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { accountPath } from '@/features/organizations/queries'

import { type AuditFilter, listQuery } from './filter'

export type AuditLine = components['schemas']['AuditLine']

/** An organization's log or, without one, the user's own. */
export function auditQuery(accountId: string | undefined, filter: AuditFilter) {
  const query = listQuery(filter)
  return queryOptions({
    queryKey: ['audit', accountId, query],
    queryFn: ({ signal }) =>
      body(
        accountId
          ? api.GET('/accounts/{account_id}/audit_logs', { params: { ...accountPath(accountId), query }, signal })
          : api.GET('/user/audit_logs', { params: { query }, signal }),
      ),
    placeholderData: keepPreviousData,
    staleTime: 0,
  })
}
