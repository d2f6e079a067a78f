import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { accountPath } from '@/features/organizations/queries'

export type HostedOrganization = components['schemas']['HostedOrganization']
export type InvitedOrganization = components['schemas']['InvitedOrganization']
export type HostedZone = components['schemas']['HostedZone']
export type HostedUser = components['schemas']['HostedUser']
export type Mail = components['schemas']['Mail']
export type Consent = components['schemas']['Consent']

export interface Listing {
  search?: string
  page?: number
  show?: 'problems'
}

const paged = <Data>(name: string, filter: object, read: () => Promise<Data>) =>
  queryOptions({ queryKey: ['operator', name, filter], queryFn: read, placeholderData: keepPreviousData })

export const hostedOrganizationsQuery = (query: Listing) =>
  paged('organizations', query, () => body(api.GET('/operator/organizations', { params: { query } })))

export const hostedUsersQuery = (query: Listing) =>
  paged('users', query, () => body(api.GET('/operator/users', { params: { query } })))

export function mailQuery({ show, ...rest }: Listing) {
  const query = { ...rest, status: show && ['failed' as const, 'retrying' as const] }
  return paged('mail', query, () => body(api.GET('/operator/mail', { params: { query } })))
}

export const auditQuery = (query: Listing) =>
  paged('audit log', query, () => body(api.GET('/operator/audit_log', { params: { query } })))

export const hostedOrganizationQuery = (id: string) =>
  queryOptions({
    queryKey: ['operator', 'organization', id],
    queryFn: () => result(api.GET('/operator/organizations/{account_id}', { params: accountPath(id) })),
  })

export const hostedZonesQuery = (query: Listing & { account_id?: string; suspended?: boolean }) =>
  paged('zones', query, () => body(api.GET('/operator/zones', { params: { query } })))

export const settingsQuery = queryOptions({
  queryKey: ['operator', 'settings'],
  queryFn: () => result(api.GET('/operator/settings')),
})

export const accessQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'operator access'],
    queryFn: () => result(api.GET('/accounts/{account_id}/operator_access', { params: accountPath(accountId) })),
  })

export const consentTerms = ({ role, ends_on }: Consent) =>
  `as ${role?.name ?? 'a deleted role'} until ${new Date(ends_on).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'short' })}`
