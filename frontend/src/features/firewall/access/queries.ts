/** A zone and an organization have the same routes for access rules, at two addresses. */

import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { answer, api, body } from '@/api/client'
import type { components } from '@/api/schema.gen'
import type { OwnOrganization, Zone } from '@/api/types'

export type AccessRule = components['schemas']['AccessRule']
type Fields = components['schemas']['NewAccessRuleRequest']

export type Holder = { zone: Zone } | { organization: OwnOrganization }

export interface AccessFilter {
  search?: string
  mode?: AccessRule['mode']
  page?: number
}

const OF_ZONE = '/zones/{zone_id}/firewall/access_rules/rules'
const OF_ACCOUNT = '/accounts/{account_id}/firewall/access_rules/rules'

export const pathOf = (holder: Holder) =>
  'zone' in holder
    ? OF_ZONE.replace('{zone_id}', holder.zone.id)
    : OF_ACCOUNT.replace('{account_id}', holder.organization.id)

export const accessRulesQuery = (holder: Holder, query: AccessFilter) =>
  queryOptions({
    queryKey: [
      ...('zone' in holder ? ['zones', holder.zone.id] : ['organization', holder.organization.id]),
      'access rules',
      query,
    ],
    queryFn: ({ signal }) =>
      body(
        'zone' in holder
          ? api.GET(OF_ZONE, { params: { path: { zone_id: holder.zone.id }, query }, signal })
          : api.GET(OF_ACCOUNT, { params: { path: { account_id: holder.organization.id }, query }, signal }),
      ),
    placeholderData: keepPreviousData,
  })

export const addAccessRule = (holder: Holder, fields: Fields) =>
  answer(
    'zone' in holder
      ? api.POST(OF_ZONE, { params: { path: { zone_id: holder.zone.id } }, body: fields })
      : api.POST(OF_ACCOUNT, { params: { path: { account_id: holder.organization.id } }, body: fields }),
  )

export const editAccessRule = (holder: Holder, rule_id: string, fields: Fields) =>
  answer(
    'zone' in holder
      ? api.PATCH(`${OF_ZONE}/{rule_id}`, { params: { path: { zone_id: holder.zone.id, rule_id } }, body: fields })
      : api.PATCH(`${OF_ACCOUNT}/{rule_id}`, {
          params: { path: { account_id: holder.organization.id, rule_id } },
          body: fields,
        }),
  )

export const deleteAccessRule = (holder: Holder, rule_id: string) =>
  answer(
    'zone' in holder
      ? api.DELETE(`${OF_ZONE}/{rule_id}`, { params: { path: { zone_id: holder.zone.id, rule_id } } })
      : api.DELETE(`${OF_ACCOUNT}/{rule_id}`, { params: { path: { account_id: holder.organization.id, rule_id } } }),
  )
