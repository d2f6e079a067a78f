import {
  Blocks,
  ChartColumn,
  DatabaseZap,
  Gauge,
  History,
  LockKeyhole,
  Network,
  Shield,
  Signpost,
  Split,
  Truck,
} from 'lucide-react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'

/** The row of apps above every site. A new app is a route and a line here. Any one of `needs` shows it. */
export const apps = [
  { name: 'Overview', icon: Gauge, to: '/zones/$zoneId', needs: ['zone:edit', 'analytics:read'] },
  { name: 'Analytics', icon: ChartColumn, to: '/zones/$zoneId/analytics', needs: ['analytics:read'] },
  { name: 'DNS', icon: Network, to: '/zones/$zoneId/dns', needs: ['dns_records:read'] },
  { name: 'SSL/TLS', icon: LockKeyhole, to: '/zones/$zoneId/ssl-tls', needs: ['ssl:read'] },
  { name: 'Firewall', icon: Shield, to: '/zones/$zoneId/firewall', needs: ['waf:read'] },
  {
    name: 'Caching',
    icon: DatabaseZap,
    to: '/zones/$zoneId/caching',
    needs: ['cache_settings:read', 'cache_purge:edit'],
  },
  {
    name: 'Rules',
    icon: Signpost,
    to: '/zones/$zoneId/rules',
    needs: ['redirects:read', 'transforms:read', 'page_rules:read'],
  },
  { name: 'Delivery', icon: Truck, to: '/zones/$zoneId/delivery', needs: ['zone_settings:read', 'custom_pages:read'] },
  { name: 'Traffic', icon: Split, to: '/zones/$zoneId/traffic', needs: ['load_balancers:read', 'spectrum:read'] },
  { name: 'Apps', icon: Blocks, to: '/zones/$zoneId/apps', needs: ['app:read'] },
  { name: 'History', icon: History, to: '/zones/$zoneId/history', needs: ['zone:read'] },
] as const

export type App = (typeof apps)[number]

/** Whoever sees a site but has no app there gets its overview. */
export function appsOf(zone: Zone): [App, ...App[]] {
  const [first = apps[0], ...rest] = apps.filter(({ needs }) => needs.some((permission) => may(zone, permission)))
  return [first, ...rest]
}
