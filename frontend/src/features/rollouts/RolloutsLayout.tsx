import { Outlet } from '@tanstack/react-router'
import { Milestone, Power } from 'lucide-react'

import { InnerTabs, type Tab } from '@/ui/TabbedPage'

const tabs: Tab[] = [
  { name: 'Stages', icon: Milestone, to: '/operator/rollouts' },
  { name: 'Off switches', icon: Power, to: '/operator/rollouts/switches' },
]

export function RolloutsLayout() {
  return (
    <>
      <InnerTabs label="Rollouts" tabs={tabs} />
      <Outlet />
    </>
  )
}
