import { may } from '@/api/permissions'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { Page } from '@/ui/Page'

import { ErrorPages } from './ErrorPages'
import { Maintenance, MaintenanceNotice } from './Maintenance'
import { Brotli, Compression, HttpsRewrites, Ipv6, PseudoIpv4 } from './settings'

export function DeliveryPage() {
  const zone = useZone()
  return (
    <Page
      title="Delivery"
      subject={zone.ascii_name}
      description={
        <>
          How <DomainName name={zone.ascii_name} /> reaches its visitors, and what they see when it cannot.
        </>
      }
    >
      <ZoneWarning zone={zone} />
      {may(zone, 'zone_settings:read') && (
        <>
          <MaintenanceNotice />
          <Compression />
          <Brotli />
          <HttpsRewrites />
          <Ipv6 />
          <PseudoIpv4 />
          <Maintenance />
        </>
      )}
      {may(zone, 'custom_pages:read') && <ErrorPages zone={zone} />}
    </Page>
  )
}
