import { Navigate, Outlet } from '@tanstack/react-router'
import { Cable, HeartPulse, Server, Split } from 'lucide-react'

import { may } from '@/api/permissions'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { NotAllowed } from '@/ui/NotAllowed'
import { TabbedPage, useOpenTab } from '@/ui/TabbedPage'

import { usePoolOwner } from './queries'

const tabs = [
  { name: 'Load balancers', icon: Split, to: '/zones/$zoneId/traffic', needs: 'load_balancers:read' },
  { name: 'Pools', icon: Server, to: '/zones/$zoneId/traffic/pools', needs: 'pools:read' },
  { name: 'Monitors', icon: HeartPulse, to: '/zones/$zoneId/traffic/monitors', needs: 'pools:read' },
  { name: 'Spectrum', icon: Cable, to: '/zones/$zoneId/traffic/spectrum', needs: 'spectrum:read' },
] as const

export function TrafficLayout() {
  const zone = useZone()
  const owner = usePoolOwner()
  const open = useOpenTab(tabs) ?? tabs[0]
  const allowed = tabs.filter(({ needs }) => (needs === 'pools:read' ? owner.mayRead : may(zone, needs)))
  if (!allowed[0]) return <NotAllowed what="load balancing" />
  if (!allowed.includes(open)) return <Navigate to={allowed[0].to} params={{ zoneId: zone.id }} replace />
  return (
    <TabbedPage
      title="Traffic"
      subject={zone.ascii_name}
      description={
        <>
          Which servers get the traffic of <DomainName name={zone.ascii_name} />, and what happens when one fails.
        </>
      }
      tabs={allowed}
    >
      <ZoneWarning zone={zone} />
      <Outlet />
    </TabbedPage>
  )
}
