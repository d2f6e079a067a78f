import { Outlet } from '@tanstack/react-router'
import {
  Blocks,
  Building2,
  Cable,
  Filter,
  Globe,
  ListChecks,
  Mail,
  Milestone,
  ScrollText,
  Server,
  Settings,
  Shield,
  UsersRound,
} from 'lucide-react'

import { Departures } from '@/features/rollouts/Departures'
import { type Tab, TabbedPage } from '@/ui/TabbedPage'

const tabs: Tab[] = [
  { name: 'Organizations', icon: Building2, to: '/operator' },
  { name: 'Sites', icon: Globe, to: '/operator/sites' },
  { name: 'Users', icon: UsersRound, to: '/operator/users' },
  { name: 'Mail', icon: Mail, to: '/operator/mail' },
  { name: 'Platform', icon: Settings, to: '/operator/platform' },
  { name: 'Edges', icon: Server, to: '/operator/edges' },
  { name: 'Set-up', icon: ListChecks, to: '/operator/set-up' },
  { name: 'Rollouts', icon: Milestone, to: '/operator/rollouts' },
  { name: 'Packets', icon: Filter, to: '/operator/packets' },
  { name: 'Ports', icon: Cable, to: '/operator/ports' },
  { name: 'Firewall', icon: Shield, to: '/operator/firewall' },
  { name: 'Apps', icon: Blocks, to: '/operator/apps' },
  { name: 'Audit log', icon: ScrollText, to: '/operator/audit-log' },
]

export function OperatorLayout() {
  return (
    <TabbedPage title="Operator" description="The platform that every organization here runs on." tabs={tabs} inColumn>
      <Departures />
      <Outlet />
    </TabbedPage>
  )
}
