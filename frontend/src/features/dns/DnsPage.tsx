import { DnssecModule } from '@/features/dnssec/DnssecModule'
import { AssignedNameServers } from '@/features/zones/AssignedNameServers'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { Page } from '@/ui/Page'

import { Records } from './Records'

export function DnsPage() {
  const zone = useZone()
  return (
    <Page
      title="DNS"
      subject={zone.ascii_name}
      description={
        <>
          What the edges answer for <DomainName name={zone.ascii_name} />.
        </>
      }
    >
      <ZoneWarning zone={zone} />
      <Records zone={zone} />
      <AssignedNameServers zone={zone} />
      <DnssecModule zone={zone} />
    </Page>
  )
}
