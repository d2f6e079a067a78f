import { RecentChanges } from '@/features/changes/RecentChanges'
import { Edges } from '@/features/fleet/Edges'
import { Activation } from '@/features/zones/Activation'
import { AssignedNameServers } from '@/features/zones/AssignedNameServers'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { DomainName } from '@/ui/DomainName'
import { Page } from '@/ui/Page'

import { DeleteZone } from './DeleteZone'
import { PauseZone } from './PauseZone'
import { Summary } from './Summary'
import { TryIt } from './TryIt'

export function OverviewPage() {
  const zone = useZone()
  return (
    <Page
      title="Overview"
      subject={zone.ascii_name}
      description={
        <>
          <DomainName name={zone.ascii_name} /> · {zone.account.name}
        </>
      }
    >
      <ZoneWarning zone={zone} />
      <Summary zone={zone} />
      {zone.status === 'active' ? <TryIt zone={zone} /> : <Activation zone={zone} />}
      <Edges zone={zone} />
      <RecentChanges zone={zone} />
      {zone.status === 'active' && <AssignedNameServers zone={zone} />}
      <PauseZone zone={zone} />
      <DeleteZone zone={zone} />
    </Page>
  )
}
