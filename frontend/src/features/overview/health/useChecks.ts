import { useQuery } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { trafficQuery } from '@/features/analytics/queries'
import { subjectOf } from '@/features/analytics/subject'
import { balancerLook, poolLook } from '@/features/balancing/health'
import { balancersQuery, healthQuery, poolsQuery, usePoolOwner } from '@/features/balancing/queries'
import { proxiedRecordsQuery, recordsQuery } from '@/features/dns/queries'
import { dnssecQuery } from '@/features/dnssec/queries'
import { MANAGED } from '@/features/firewall/phases'
import { zoneEdgesQuery } from '@/features/fleet/queries'
import { LARGEST_PAGE } from '@/features/organizations/queries'
import { zoneFloodsQuery } from '@/features/packets/queries'
import { settingsQuery, useZoneSetting } from '@/features/settings/useZoneSetting'
import { zonePath } from '@/features/zones/queries'

import * as judge from './findings'

const POLL_MS = 15_000
const CERTIFICATES_POLL_MS = 60_000

export interface Check {
  /** Completes "Checked …". */
  name: string
  state: 'done' | 'loading' | 'failed' | 'forbidden'
  findings: judge.Finding[]
}

function check(name: string, isAllowed: boolean, queries: { status: string }[], findings?: judge.Finding[]): Check {
  const has = (wanted: string) => queries.some(({ status }) => status === wanted)
  if (!isAllowed) return { name, state: 'forbidden', findings: [] }
  return { name, state: has('error') ? 'failed' : has('pending') ? 'loading' : 'done', findings: findings ?? [] }
}

/** Each check asks the routes of the app that it is about, so it sees what the member may see there and no more. */
export function useChecks(zone: Zone): Check[] {
  const edges = useQuery(zoneEdgesQuery(zone.id))
  const { isProxied, ...balancing } = useBalancing(zone)
  const dns = useDns(zone, isProxied)
  const settings = useSettings(zone, dns.isProxied)
  return [
    check('edges', true, [edges], [...judge.ofZone(zone), ...(edges.data ? judge.ofEdges(edges.data) : [])]),
    useTraffic(zone, settings.isInMaintenance),
    useCertificates(zone),
    balancing,
    settings,
    useFirewall(zone, dns.isProxied),
    dns,
  ]
}

function useDns(zone: Zone, hasProxiedBalancer: boolean) {
  const enabled = may(zone, 'dns_records:read')
  const records = useQuery({ ...recordsQuery(zone, {}), enabled })
  const proxied = useQuery({ ...proxiedRecordsQuery(zone), enabled })
  const dnssec = useQuery({ ...dnssecQuery(zone, () => false), enabled, refetchInterval: POLL_MS })
  const isProxied = hasProxiedBalancer || proxied.data?.total !== 0
  const total = records.data?.result_info.total_count ?? 0
  // Where another host has the DNS, signing it is that host's job. An empty zone has more pressing things to do.
  const signing = zone.type === 'full' && dnssec.data && (total > 0 || dnssec.data.status !== 'disabled') && dnssec.data
  const findings = [...judge.ofRecords(total, isProxied), ...(signing ? judge.ofDnssec(signing) : [])]
  return { ...check('DNS', enabled, [records, proxied, dnssec], findings), isProxied }
}

function useSettings(zone: Zone, isProxied: boolean) {
  const settings = {
    ssl: useZoneSetting('ssl').saved,
    alwaysUseHttps: useZoneSetting('always_use_https').saved,
    developmentMode: useZoneSetting('development_mode').saved,
    securityLevel: useZoneSetting('security_level').saved,
    isInMaintenance: useZoneSetting('maintenance').saved?.enabled ?? false,
  }
  const query = useQuery(settingsQuery(zone.id))
  const findings = judge.ofSettings(settings, isProxied)
  return { ...check('settings', query.data?.length !== 0, [query], findings), ...settings }
}

function useTraffic(zone: Zone, isInMaintenance: boolean) {
  const polling = { enabled: may(zone, 'analytics:read'), refetchInterval: POLL_MS }
  const traffic = useQuery({ ...trafficQuery(subjectOf(zone), { since: `-${judge.RECENT_MINUTES}` }), ...polling })
  const floods = useQuery({ ...zoneFloodsQuery(zone.id, 1), ...polling })
  const findings = [
    ...(traffic.data ? judge.ofTraffic(traffic.data.totals, isInMaintenance) : []),
    ...judge.ofFloods(floods.data?.result ?? []),
  ]
  return check('traffic', polling.enabled, [traffic, floods], findings)
}

function useCertificates(zone: Zone) {
  const enabled = may(zone, 'ssl:read')
  const certificates = useQuery({
    queryKey: ['zones', zone.id, 'all certificates'],
    queryFn: async () => {
      const [params, query] = [zonePath(zone.id), { per_page: LARGEST_PAGE }]
      const [packs, uploaded] = await Promise.all([
        result(
          api.GET('/zones/{zone_id}/ssl/certificate_packs', {
            params: { ...params, query: { ...query, status: 'all' } },
          }),
        ),
        result(api.GET('/zones/{zone_id}/custom_certificates', { params: { ...params, query } })),
      ])
      return judge.ofCertificates(packs, uploaded, new Date())
    },
    enabled,
    refetchInterval: CERTIFICATES_POLL_MS,
  })
  return check('certificates', enabled, [certificates], certificates.data)
}

function useFirewall(zone: Zone, isProxied: boolean) {
  const enabled = may(zone, 'waf:read')
  const managed = useQuery({
    queryKey: ['zones', zone.id, 'managed rules in use'],
    queryFn: async () => {
      // Asking for an entrypoint that does not exist would leave an error in the browser's console.
      const rulesets = await result(api.GET('/zones/{zone_id}/rulesets', { params: zonePath(zone.id) }))
      const ruleset_id = rulesets.find(({ kind, phase }) => kind === 'zone' && phase === MANAGED)?.id
      if (!ruleset_id) return judge.ofManagedRules([])
      const params = { path: { zone_id: zone.id, ruleset_id } }
      return judge.ofManagedRules((await result(api.GET('/zones/{zone_id}/rulesets/{ruleset_id}', { params }))).rules)
    },
    enabled,
  })
  return check('the firewall', enabled, [managed], isProxied ? managed.data : [])
}

function useBalancing(zone: Zone) {
  const owner = usePoolOwner()
  const mayList = may(zone, 'load_balancers:read')
  const balancers = useQuery({ ...balancersQuery(zone.id), enabled: mayList })
  const running = balancers.data?.filter(({ enabled }) => enabled) ?? []
  const enabled = running.length > 0 && owner.mayRead
  const pools = useQuery({ ...poolsQuery(owner.id), enabled })
  const health = useQuery({ ...healthQuery(owner.id), enabled, refetchInterval: POLL_MS })
  const lookOf = (poolId: string) => {
    const isIt = ({ id }: { id: string }) => id === poolId
    const pool = pools.data?.find(isIt)
    return pool ? [poolLook(pool, health.data?.find(isIt))] : []
  }
  const findings = running.flatMap((one) =>
    judge.ofBalancer(one.name, balancerLook(one, one.default_pools.flatMap(lookOf))),
  )
  const isAllowed = mayList && (enabled || running.length === 0)
  return {
    ...check('load balancers', isAllowed, enabled ? [balancers, pools, health] : [balancers], findings),
    isProxied: running.some(({ proxied }) => proxied),
  }
}
