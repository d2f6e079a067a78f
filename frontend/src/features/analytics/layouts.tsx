import { Outlet } from '@tanstack/react-router'
import { ChartColumn, EyeOff, Radio } from 'lucide-react'

import { may } from '@/api/permissions'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { InnerTabs, TabbedPage } from '@/ui/TabbedPage'

const zoneTabs = [
  { name: 'Charts', icon: ChartColumn, to: '/zones/$zoneId/analytics' },
  { name: 'Live tail', icon: Radio, to: '/zones/$zoneId/analytics/tail' },
  { name: 'Privacy', icon: EyeOff, to: '/zones/$zoneId/analytics/privacy' },
] as const

const organizationTabs = [
  { name: 'Charts', icon: ChartColumn, to: '/organizations/$accountId/analytics' },
  { name: 'Live tail', icon: Radio, to: '/organizations/$accountId/analytics/tail' },
] as const

export function ZoneAnalytics() {
  const zone = useZone()
  return (
    <TabbedPage
      title="Analytics"
      subject={zone.ascii_name}
      description={
        <>
          The traffic of <DomainName name={zone.ascii_name} />, and what each change did to it.
        </>
      }
      tabs={zoneTabs.filter(({ name }) => name !== 'Privacy' || may(zone, 'zone_settings:read'))}
    >
      <ZoneWarning zone={zone} />
      <Outlet />
    </TabbedPage>
  )
}

export function OrganizationAnalytics() {
  return (
    <>
      <InnerTabs label="Analytics" tabs={organizationTabs} />
      <Outlet />
    </>
  )
}
