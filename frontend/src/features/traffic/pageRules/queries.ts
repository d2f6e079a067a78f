import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

type Schemas = components['schemas']

export type PageRule = Schemas['PageRule']

export const PAGE_RULES = '/zones/{zone_id}/pagerules'
export const PAGE_RULE = `${PAGE_RULES}/{pagerule_id}`

export const pageRulePath = (zoneId: string, { id }: PageRule) => ({ path: { zone_id: zoneId, pagerule_id: id } })

export const pageRulesQuery = (zoneId: string) =>
  queryOptions({
    queryKey: ['zones', zoneId, 'page rules'],
    queryFn: () => result(api.GET(PAGE_RULES, { params: { path: { zone_id: zoneId } } })),
  })

/** The API has lists of targets and actions, and takes one of each. */
export interface Forwarding {
  pattern: string
  url: string
  status_code: Schemas['Forwarding']['status_code']
  priority: number
}

export const blank: Forwarding = { pattern: '', url: '', status_code: 302, priority: 1 }

export const forwardingOf = ({ targets: [target], actions: [action], priority }: PageRule): Forwarding => ({
  ...blank,
  ...action?.value,
  pattern: target?.constraint.value ?? '',
  priority,
})

export const bodyOf = ({ pattern, priority, ...value }: Forwarding): Schemas['PageRuleInputRequest'] => ({
  targets: [{ target: 'url', constraint: { operator: 'matches', value: pattern } }],
  actions: [{ id: 'forwarding_url', value }],
  priority,
})
