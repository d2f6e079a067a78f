import { useQuery } from '@tanstack/react-query'

import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { Drops } from './Drops'
import { EdgeModes } from './EdgeModes'
import { FloodRow } from './FloodRow'
import { floodsQuery } from './queries'

const help = (
  <p>
    Each edge notices floods, mitigates them and lifts the mitigation by itself, so a flood on three edges is listed
    three times. UDP sources can be forged, so an edge never blocks one of its own accord: it truncates, and an honest
    resolver repeats its query by TCP.
  </p>
)

export function ActivityPage() {
  return (
    <>
      <Drops />
      <Floods />
      <EdgeModes />
    </>
  )
}

function Floods() {
  const { page, turnTo } = useListing()
  const floods = useQuery(floodsQuery(page))
  const calls = [{ title: 'List floods', path: '/operator/packets/floods' }]
  return (
    <Module title="Floods" description="What the edges noticed, and did about it." help={help} api={calls}>
      <PagedRows
        query={floods}
        noun="flood"
        row={(flood) => <FloodRow flood={flood} />}
        empty={<NoRows>No floods in the last 90 days.</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}
