import { Group } from '@mantine/core'
import { ArrowRight } from 'lucide-react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { EarlyCertificate } from '@/features/moving/EarlyCertificate'
import { hasDnsElsewhere } from '@/features/moving/queries'
import { Readiness } from '@/features/moving/Readiness'
import { SwitchNameServers } from '@/features/moving/SwitchNameServers'
import { TryIt } from '@/features/overview/TryIt'
import { AssignedNameServers } from '@/features/zones/AssignedNameServers'
import { ButtonLink } from '@/ui/ButtonLink'
import { DomainName } from '@/ui/DomainName'
import { Notice } from '@/ui/Notice'

import { StepPage } from './StepPage'

export function GoLiveStep({ zone }: { zone: Zone }) {
  const isElsewhere = hasDnsElsewhere(zone)
  const seesRecords = may(zone, 'dns_records:read')
  return (
    <StepPage
      step="Go live"
      description={isElsewhere ? 'Do these in order, and no visitor will notice the move.' : 'That is all it takes.'}
    >
      <Notice
        tone="good"
        title={
          <>
            <DomainName name={zone.ascii_name} /> is active
          </>
        }
      >
        {isElsewhere
          ? 'The edges answer for it, and will get its visitors when your DNS sends them here.'
          : 'The edges answer for it from now on.'}
      </Notice>
      {seesRecords && (isElsewhere || zone.awaits_certificate) && <EarlyCertificate zone={zone} />}
      {seesRecords && <Readiness zone={zone} />}
      <TryIt zone={zone} />
      {isElsewhere && zone.type === 'full' ? <SwitchNameServers zone={zone} /> : <AssignedNameServers zone={zone} />}
      <Group gap="xs">
        <ButtonLink to="/zones/$zoneId" params={{ zoneId: zone.id }} rightSection={<ArrowRight size={16} />}>
          Go to overview
        </ButtonLink>
        <ButtonLink to="/zones/$zoneId/setup" params={{ zoneId: zone.id }} variant="default">
          Back to records
        </ButtonLink>
      </Group>
    </StepPage>
  )
}
