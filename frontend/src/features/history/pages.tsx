import { useOrganization } from '@/features/organizations/useOrganization'
import { useZone } from '@/features/zones/queries'
import { DomainName } from '@/ui/DomainName'
import { Page } from '@/ui/Page'

import { Changes } from './Changes'
import { DeletedZones } from './DeletedZones'

export function ZoneHistoryPage() {
  const zone = useZone()
  return (
    <Page
      title="History"
      subject={zone.ascii_name}
      description={
        <>
          Every change to <DomainName name={zone.ascii_name} />, and the way back from it.
        </>
      }
    >
      <Changes accountId={zone.account.id} zoneId={zone.id} />
    </Page>
  )
}

export function OrganizationHistoryPage() {
  const organization = useOrganization()
  return (
    <>
      <DeletedZones organization={organization} />
      <Changes accountId={organization.id} />
    </>
  )
}
