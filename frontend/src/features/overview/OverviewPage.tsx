import { may } from '@/api/permissions'
import { RecentChanges } from '@/features/changes/RecentChanges'
import { MaintenanceNotice } from '@/features/delivery/Maintenance'
import { UnderAttackButton, UnderAttackNotice } from '@/features/firewall/settings/UnderAttack'
import { Edges } from '@/features/fleet/Edges'
import { EarlyCertificate } from '@/features/moving/EarlyCertificate'
import { hasDnsElsewhere } from '@/features/moving/queries'
import { Activation } from '@/features/zones/Activation'
import { AssignedNameServers } from '@/features/zones/AssignedNameServers'
import { FormerNameServers } from '@/features/zones/FormerNameServers'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { Page } from '@/ui/Page'

import { DeleteZone } from './DeleteZone'
import { Health } from './health/Health'
import { MoveZone } from './MoveZone'
import { PauseZone } from './PauseZone'
import { RecentTraffic } from './RecentTraffic'
import { Summary } from './Summary'
import { TryIt } from './TryIt'
import { ZoneType } from './ZoneType'

export function OverviewPage() {
  const zone = useZone()
  const mayEdit = may(zone, 'zone:edit')
  const isMoving = zone.status === 'active' && (hasDnsElsewhere(zone) || zone.awaits_certificate)
  return (
    <Page
      title="Overview"
      subject={zone.ascii_name}
      description={
        <>
          <DomainName name={zone.ascii_name} /> · {zone.account.name}
        </>
      }
      aside={may(zone, 'waf:edit') && zone.is_served && <UnderAttackButton zone={zone} />}
    >
      <ZoneWarning zone={zone} />
      {may(zone, 'waf:read') && <UnderAttackNotice zone={zone} />}
      {may(zone, 'zone_settings:read') && <MaintenanceNotice />}
      <FormerNameServers zone={zone} />
      <Summary zone={zone} />
      {isMoving && may(zone, 'dns_records:read') && <EarlyCertificate zone={zone} />}
      {zone.status === 'active' && !zone.suspended_for && <Health zone={zone} />}
      {zone.status === 'active' && may(zone, 'analytics:read') && <RecentTraffic zone={zone} />}
      {zone.status === 'active' ? <TryIt zone={zone} /> : <Activation zone={zone} />}
      <Edges zone={zone} />
      <RecentChanges zone={zone} />
      {zone.status === 'active' && <AssignedNameServers zone={zone} />}
      <PauseZone zone={zone} />
      {mayEdit && <ZoneType zone={zone} />}
      {mayEdit && <MoveZone zone={zone} />}
      {mayEdit && <DeleteZone zone={zone} />}
    </Page>
  )
}
