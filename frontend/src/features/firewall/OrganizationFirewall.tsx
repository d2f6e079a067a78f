import { Outlet } from '@tanstack/react-router'
import { DoorOpen, ListFilter, ShieldCheck, Timer } from 'lucide-react'

import { InnerTabs, type Tab } from '@/ui/TabbedPage'

const tabs: Tab[] = [
  { name: 'Custom rules', icon: ListFilter, to: '/organizations/$accountId/firewall' },
  { name: 'Rate limits', icon: Timer, to: '/organizations/$accountId/firewall/rate-limits' },
  { name: 'Managed rules', icon: ShieldCheck, to: '/organizations/$accountId/firewall/managed-rules' },
  { name: 'Access rules', icon: DoorOpen, to: '/organizations/$accountId/firewall/access-rules' },
]

export function OrganizationFirewall() {
  return (
    <>
      <InnerTabs label="Kinds of rules" tabs={tabs} />
      <Outlet />
    </>
  )
}
