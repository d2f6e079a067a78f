import { useQuery } from '@tanstack/react-query'

import type { Zone } from '@/api/types'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { FloodRow } from './FloodRow'
import { zoneFloodsQuery } from './queries'

const help = (
  <p>
    When the edges notice a flood, they send its queries to TCP until it is over. Forged senders cannot follow there,
    and honest resolvers do, so there is nothing for you to switch on.
  </p>
)

export function Floods({ zone }: { zone: Zone }) {
  const { page = 1, turnTo } = useListing('floods')
  const floods = useQuery(zoneFloodsQuery(zone.id, page))
  return (
    <Module
      title="DNS floods"
      description="All that are on record for this site, whatever the period."
      help={help}
      api={[{ title: 'List floods', path: `/zones/${zone.id}/dns_traffic/floods` }]}
    >
      <PagedRows
        query={floods}
        noun="flood"
        row={(flood) => <FloodRow flood={flood} />}
        empty={<NoRows>There has been none.</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}
