import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { answer, api, body } from '@/api/client'
import type { components } from '@/api/schema.gen'

import type { Owner } from '../owner'

export type AccessRule = components['schemas']['AccessRule']
type Fields = components['schemas']['NewAccessRuleRequest']

export interface AccessFilter {
  search?: string
  mode?: AccessRule['mode']
  page?: number
}

export const RULES = '/firewall/access_rules/rules'

function routeOf({ route }: Owner) {
  if (route === '/operator') throw new Error('The operator has no access rules.')
  return `${route}${RULES}` as const
}

export const accessRulesQuery = (owner: Owner, query: AccessFilter) =>
  queryOptions({
    queryKey: [...owner.key, 'access rules', query],
    queryFn: ({ signal }) => body(api.GET(routeOf(owner), { params: { path: owner.ids, query }, signal })),
    placeholderData: keepPreviousData,
  })

export const addAccessRule = (owner: Owner, fields: Fields) =>
  answer(api.POST(routeOf(owner), { params: { path: owner.ids }, body: fields }))

export const editAccessRule = (owner: Owner, rule_id: string, fields: Fields) =>
  answer(api.PATCH(`${routeOf(owner)}/{rule_id}`, { params: { path: { ...owner.ids, rule_id } }, body: fields }))

export const deleteAccessRule = (owner: Owner, rule_id: string) =>
  answer(api.DELETE(`${routeOf(owner)}/{rule_id}`, { params: { path: { ...owner.ids, rule_id } } }))
