import { Outlet } from '@tanstack/react-router'
import { Activity, DoorOpen, ListFilter, Route, Settings, ShieldCheck, Timer } from 'lucide-react'

import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { type Tab, TabbedPage } from '@/ui/TabbedPage'

import { UnderAttackButton, UnderAttackNotice } from './settings/UnderAttack'

const tabs: Tab[] = [
  { name: 'Events', icon: Activity, to: '/zones/$zoneId/firewall' },
  { name: 'Custom rules', icon: ListFilter, to: '/zones/$zoneId/firewall/custom-rules' },
  { name: 'Rate limits', icon: Timer, to: '/zones/$zoneId/firewall/rate-limits' },
  { name: 'Managed rules', icon: ShieldCheck, to: '/zones/$zoneId/firewall/managed-rules' },
  { name: 'Access rules', icon: DoorOpen, to: '/zones/$zoneId/firewall/access-rules' },
  { name: 'Trace', icon: Route, to: '/zones/$zoneId/firewall/trace' },
  { name: 'Settings', icon: Settings, to: '/zones/$zoneId/firewall/settings' },
]

export function FirewallLayout() {
  const zone = useZone()
  return (
    <TabbedPage
      title="Firewall"
      subject={zone.ascii_name}
      description={
        <>
          Which requests reach <DomainName name={zone.ascii_name} />, and why the others did not.
        </>
      }
      aside={<UnderAttackButton zone={zone} />}
      tabs={tabs}
    >
      <ZoneWarning zone={zone} />
      <UnderAttackNotice zone={zone} />
      <Outlet />
    </TabbedPage>
  )
}
