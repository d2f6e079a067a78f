import { Skeleton } from '@mantine/core'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { proxiedRecordsQuery, recordsQuery } from '@/features/dns/queries'
import { zoneEdgesQuery } from '@/features/fleet/queries'
import { ZoneStatus } from '@/features/zones/ZoneStatus'
import { number } from '@/ui/format'

import classes from './Summary.module.css'

export function Summary({ zone }: { zone: Zone }) {
  const edges = useQuery(zoneEdgesQuery(zone.id))
  return (
    <dl className={classes.summary}>
      <Figure label="Status">
        <ZoneStatus zone={zone} />
      </Figure>
      <Figure label="Edges up to date">
        {figure(edges, (all) => `${all.filter(({ state }) => state === 'serving').length} of ${all.length}`)}
      </Figure>
      {may(zone, 'dns_records:read') && <RecordFigures zone={zone} />}
    </dl>
  )
}

function RecordFigures({ zone }: { zone: Zone }) {
  const records = useQuery(recordsQuery(zone, {}))
  const proxied = useQuery(proxiedRecordsQuery(zone))
  return (
    <>
      <Figure label="DNS records">{figure(records, ({ result_info }) => number(result_info.total_count))}</Figure>
      <Figure label="Proxied records">{figure(proxied, ({ total }) => number(total))}</Figure>
    </>
  )
}

function figure<Data>(query: UseQueryResult<Data>, show: (data: Data) => string) {
  if (query.isPending) return <Skeleton width={56} height={22} />
  return query.isSuccess ? show(query.data) : 'Unknown'
}

function Figure({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  )
}
