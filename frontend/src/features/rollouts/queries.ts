import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

export type Rollout = components['schemas']['Rollout']
export type Stage = components['schemas']['RolloutStage']
export type Plan = components['schemas']['RolloutPlan']
export type EdgeModule = components['schemas']['EdgeModule']
export type OffSwitch = components['schemas']['OffSwitch']

export const ROLLOUTS = '/operator/rollouts'
export const PLAN = '/operator/rollout_plan'
export const SWITCHES = '/operator/off_switches'

const everything = { params: { query: { per_page: 5000 } } }

export const subjects: Record<Rollout['subject'], string> = {
  owasp: 'OWASP Core Ruleset',
  virtual_patches: 'Virtual patches',
  operator_rules: 'Operator’s firewall rules',
  packet_rules: 'Packet signatures and limits',
}

export const isOpen = ({ status }: Rollout) => status === 'queued' || status === 'running'

export const rolloutsQuery = (query: { page?: number; candidate?: boolean }) =>
  queryOptions({
    queryKey: ['operator', 'rollouts', query],
    queryFn: () => body(api.GET(ROLLOUTS, { params: { query } })),
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => (state.data?.result.some(isOpen) ? 2000 : 30_000),
  })

export const planQuery = queryOptions({
  queryKey: ['operator', 'rollout plan'],
  queryFn: () => result(api.GET(PLAN)),
})

export const modulesQuery = queryOptions({
  queryKey: ['operator', 'edge modules'],
  queryFn: () => result(api.GET('/operator/edge_modules')),
})

export const switchesQuery = queryOptions({
  queryKey: ['operator', 'off switches'],
  queryFn: () => result(api.GET(SWITCHES, everything)),
})

export const edgeNamesQuery = queryOptions({
  queryKey: ['operator', 'edge names'],
  queryFn: async () => (await result(api.GET('/operator/edges', everything))).map(({ name }) => name),
})

export const groupChoicesQuery = queryOptions({
  queryKey: ['operator', 'group choices'],
  queryFn: async () =>
    (await result(api.GET('/operator/edge_groups', everything))).map(({ id, name }) => ({ value: id, label: name })),
})
