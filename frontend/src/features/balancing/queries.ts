import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { components } from '@/api/schema.gen'
import { accountPath, useUser } from '@/features/organizations/queries'
import { useZone, zonePath } from '@/features/zones/queries'

type Schemas = components['schemas']
type Stamps = 'id' | 'created_on' | 'modified_on'

export type Balancer = Schemas['LoadBalancer']
export type BalancerDraft = Omit<Balancer, Stamps | 'zone_name'>
export type Monitor = Schemas['Monitor']
export type MonitorDraft = Omit<Monitor, Stamps>
export type Pool = Schemas['Pool']
export type PoolDraft = Omit<Pool, Stamps | 'disabled_at'>
export type Origin = Schemas['PoolOrigin']
export type PoolStatus = Schemas['PoolStatus']
export type Sighting = Schemas['OriginSighting']

const LIVE_MS = 2000

export const BALANCERS = '/zones/{zone_id}/load_balancers'
export const BALANCER = `${BALANCERS}/{balancer_id}`
export const POOLS = '/accounts/{account_id}/load_balancers/pools'
export const POOL = `${POOLS}/{pool_id}`
export const MONITORS = '/accounts/{account_id}/load_balancers/monitors'
export const MONITOR = `${MONITORS}/{monitor_id}`
export const HEALTH = '/accounts/{account_id}/load_balancers/health'

export const balancersQuery = (zoneId: string) =>
  queryOptions({
    queryKey: ['zones', zoneId, 'load balancers'],
    queryFn: () => result(api.GET(BALANCERS, { params: zonePath(zoneId) })),
  })

export const poolsQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'pools'],
    queryFn: () => result(api.GET(POOLS, { params: accountPath(accountId) })),
  })

export const monitorsQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'monitors'],
    queryFn: () => result(api.GET(MONITORS, { params: accountPath(accountId) })),
  })

export const healthQuery = (accountId: string) =>
  queryOptions({
    queryKey: ['organization', accountId, 'pool health'],
    queryFn: () => result(api.GET(HEALTH, { params: accountPath(accountId) })),
    refetchInterval: LIVE_MS,
  })

/** Pools and monitors belong to the site's organization, and a role that is limited to sites does not reach them. */
export function usePoolOwner() {
  const { account } = useZone()
  const held = useUser().organizations.find(({ id }) => id === account.id) ?? { permissions: [] }
  return { ...account, mayRead: may(held, 'pools:read'), mayEdit: may(held, 'pools:edit') }
}
