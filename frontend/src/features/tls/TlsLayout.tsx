import { Outlet } from '@tanstack/react-router'
import { FileBadge, IdCard, LockKeyhole, Server } from 'lucide-react'

import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { type Tab, TabbedPage } from '@/ui/TabbedPage'

const tabs: Tab[] = [
  { name: 'Overview', icon: LockKeyhole, to: '/zones/$zoneId/ssl-tls' },
  { name: 'Edge certificates', icon: FileBadge, to: '/zones/$zoneId/ssl-tls/edge-certificates' },
  { name: 'Origin server', icon: Server, to: '/zones/$zoneId/ssl-tls/origin' },
  { name: 'Client certificates', icon: IdCard, to: '/zones/$zoneId/ssl-tls/client-certificates' },
]

export function TlsLayout() {
  const zone = useZone()
  return (
    <TabbedPage
      title="SSL/TLS"
      subject={zone.ascii_name}
      description={
        <>
          How traffic to <DomainName name={zone.ascii_name} /> is encrypted.
        </>
      }
      tabs={tabs}
    >
      <ZoneWarning zone={zone} />
      <Outlet />
    </TabbedPage>
  )
}
