import { useQuery } from '@tanstack/react-query'
import { FileBadge } from 'lucide-react'

import type { Zone } from '@/api/types'
import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { useListing } from '@/ui/useListing'

import { AddButton } from '../AddButton'
import { OrderPack } from './OrderPack'
import { isUnderWay } from './packProgress'
import { PackRow } from './PackRow'
import { packsQuery, universalQuery } from './queries'

const SOON_MS = 1500
const NOW_AND_THEN_MS = 5000

const help = (
  <>
    <p>
      Universal SSL covers every proxied name, deep ones too, with no step of yours. Order a pack only to have certain
      names in one certificate, or before you proxy them. A pack has an ECDSA certificate, and an RSA one for older
      clients.
    </p>
    <p>
      A pack is active only once the edges have confirmed that they serve it. If a renewal fails, the old certificate
      stays, the cause shows here, and you are warned by e-mail well before it expires.
    </p>
  </>
)

function whyNone(zone: Zone, isUniversal: boolean) {
  if (!isUniversal) return 'Universal SSL is off. Switch it on below, order a pack, or upload a certificate.'
  if (!zone.is_served) return 'They are ordered as soon as you have proved that the domain is yours.'
  return 'Proxy a DNS record, and its certificate is ordered at once.'
}

export function Packs({ zone }: { zone: Zone }) {
  const { page = 1, turnTo } = useListing()
  const isUniversal = useQuery(universalQuery(zone)).data?.enabled ?? true
  const packs = useQuery({
    ...packsQuery(zone, page),
    refetchInterval: ({ state }) => (state.data?.result.some(isUnderWay) ? SOON_MS : NOW_AND_THEN_MS),
  })
  const path = `/zones/${zone.id}/ssl/certificate_packs`
  const order = { type: 'advanced', hosts: [`shop.${zone.ascii_name}`], validation_method: 'txt' }
  return (
    <Module
      title="Managed certificates"
      description="Ordered, renewed and sent to the edges for you."
      control={
        <AddButton zone={zone} label="Order a pack">
          {(close) => <OrderPack zone={zone} onClose={close} />}
        </AddButton>
      }
      help={help}
      api={[
        { title: 'List packs', path, query: { status: 'all' } },
        { title: 'Order a pack', method: 'POST', path: `${path}/order`, json: order },
      ]}
    >
      <PagedRows
        query={packs}
        noun="pack"
        onPage={turnTo}
        row={(pack) => <PackRow zone={zone} pack={pack} />}
        empty={
          <Empty icon={FileBadge} title="No managed certificates yet">
            {whyNone(zone, isUniversal)}
          </Empty>
        }
      />
    </Module>
  )
}
