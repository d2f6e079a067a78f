import { Gauge, Network } from 'lucide-react'

/** The row of apps above every site. A new app is a route and a line here. */
export const apps = [
  { name: 'Overview', icon: Gauge, to: '/zones/$zoneId' },
  { name: 'DNS', icon: Network, to: '/zones/$zoneId/dns' },
] as const
