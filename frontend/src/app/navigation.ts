import {
  Bell,
  Blocks,
  Building2,
  ChartColumn,
  CornerUpRight,
  GitPullRequestArrow,
  History,
  KeyRound,
  List,
  LogIn,
  ScrollText,
  Server,
  Settings,
  Shield,
  ShieldCheck,
  UserRound,
  UsersRound,
} from 'lucide-react'

import type { Permission } from '@/api/permissions'
import type { UserDetails } from '@/api/types'
import type { Tab } from '@/ui/TabbedPage'

/** The tabs of an organization. Without `needs`, a member neither sees a tab nor opens it by its address. */
export const organizationTabs: (Tab & { needs: Permission })[] = [
  { name: 'Members', icon: UsersRound, to: '/organizations/$accountId/members', needs: 'member:read' },
  { name: 'Roles', icon: ShieldCheck, to: '/organizations/$accountId/roles', needs: 'member:read' },
  { name: 'Analytics', icon: ChartColumn, to: '/organizations/$accountId/analytics', needs: 'analytics:read' },
  { name: 'Firewall', icon: Shield, to: '/organizations/$accountId/firewall', needs: 'organization_waf:read' },
  { name: 'Lists', icon: List, to: '/organizations/$accountId/lists', needs: 'organization_waf:read' },
  { name: 'Redirects', icon: CornerUpRight, to: '/organizations/$accountId/redirects', needs: 'bulk_redirects:read' },
  { name: 'Apps', icon: Blocks, to: '/organizations/$accountId/apps', needs: 'organization_apps:read' },
  { name: 'Alerts', icon: Bell, to: '/organizations/$accountId/alerts', needs: 'notifications:read' },
  {
    name: 'Approvals',
    icon: GitPullRequestArrow,
    to: '/organizations/$accountId/approvals',
    needs: 'organization:read',
  },
  { name: 'History', icon: History, to: '/organizations/$accountId/history', needs: 'zone:read' },
  { name: 'Audit log', icon: ScrollText, to: '/organizations/$accountId/audit-log', needs: 'auditlogs:read' },
  { name: 'API tokens', icon: KeyRound, to: '/organizations/$accountId/api-tokens', needs: 'organization_tokens:read' },
  { name: 'Single sign-on', icon: LogIn, to: '/organizations/$accountId/sso', needs: 'member:read' },
  { name: 'Settings', icon: Settings, to: '/organizations/$accountId/settings', needs: 'organization:read' },
]

/** The menu behind the user's initial. */
export const accountLinks: (Tab & { isShown?: (user: UserDetails) => boolean })[] = [
  { name: 'Profile', icon: UserRound, to: '/profile' },
  { name: 'Security', icon: ShieldCheck, to: '/profile/security' },
  { name: 'API tokens', icon: KeyRound, to: '/api-tokens' },
  { name: 'Activity', icon: ScrollText, to: '/activity' },
  { name: 'Organizations', icon: Building2, to: '/organizations' },
  { name: 'Operator', icon: Server, to: '/operator', isShown: (user) => user.is_operator },
]
