import { Navigate, Outlet } from '@tanstack/react-router'
import { ListOrdered, SlidersHorizontal } from 'lucide-react'

import { may } from '@/api/permissions'
import { EditPermission } from '@/features/firewall/owner'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { TabbedPage, useOpenTab } from '@/ui/TabbedPage'

const tabs = [
  { name: 'Configuration', icon: SlidersHorizontal, to: '/zones/$zoneId/caching' },
  { name: 'Cache rules', icon: ListOrdered, to: '/zones/$zoneId/caching/rules' },
] as const

export function CachingLayout() {
  const zone = useZone()
  const [first] = tabs
  const open = useOpenTab(tabs) ?? first
  const mayRead = may(zone, 'cache_settings:read')
  if (!mayRead && open !== first) return <Navigate to={first.to} params={{ zoneId: zone.id }} replace />
  return (
    <TabbedPage
      title="Caching"
      subject={zone.ascii_name}
      description={
        <>
          What the edges keep of <DomainName name={zone.ascii_name} />, and for how long.
        </>
      }
      tabs={mayRead ? tabs : [first]}
    >
      <ZoneWarning zone={zone} />
      <EditPermission.Provider value="cache_settings:edit">
        <Outlet />
      </EditPermission.Provider>
    </TabbedPage>
  )
}
