import { Group } from '@mantine/core'
import { getRouteApi } from '@tanstack/react-router'
import { ArrowRight } from 'lucide-react'
import { useState } from 'react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import type { RecordFilter } from '@/features/dns/filter'
import { Records } from '@/features/dns/Records'
import { TryIt } from '@/features/overview/TryIt'
import { Activation } from '@/features/zones/Activation'
import { AssignedNameServers } from '@/features/zones/AssignedNameServers'
import { useZone } from '@/features/zones/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { DomainName } from '@/ui/DomainName'
import { NotAllowed } from '@/ui/NotAllowed'
import { Notice } from '@/ui/Notice'

import { StepPage } from './StepPage'

const route = getRouteApi('/signed-in/zones/$zoneId/setup')

/** The steps after the site exists. They follow from its address and status, so they can be left and resumed. */
export function SetupPage() {
  const zone = useZone()
  const { step } = route.useSearch()
  if (!may(zone, 'zone:edit')) return <NotAllowed what="setting up this site" />
  if (!step && may(zone, 'dns_records:read')) return <RecordsStep zone={zone} />
  return zone.status === 'active' ? <DoneStep zone={zone} /> : <ActivateStep zone={zone} />
}

function RecordsStep({ zone }: { zone: Zone }) {
  const [filter, setFilter] = useState<RecordFilter>({})
  return (
    <StepPage
      step="Records"
      description={
        <>
          Bring over every record that <DomainName name={zone.ascii_name} /> needs, those for mail too.
        </>
      }
    >
      <Records zone={zone} filter={filter} onFilter={setFilter} />
      <Group>
        <ButtonLink
          to="/zones/$zoneId/setup"
          params={{ zoneId: zone.id }}
          search={{ step: 'activate' }}
          rightSection={<ArrowRight size={16} />}
        >
          Continue
        </ButtonLink>
      </Group>
    </StepPage>
  )
}

function ActivateStep({ zone }: { zone: Zone }) {
  return (
    <StepPage
      step="Activate"
      description={
        <>
          The edges will serve <DomainName name={zone.ascii_name} /> once you show that you control it.
        </>
      }
    >
      <Activation zone={zone} />
      <Group gap="xs">
        <ButtonLink to="/zones/$zoneId/setup" params={{ zoneId: zone.id }} variant="default">
          Back to records
        </ButtonLink>
        <ButtonLink to="/zones/$zoneId" params={{ zoneId: zone.id }} variant="subtle">
          Finish later
        </ButtonLink>
      </Group>
    </StepPage>
  )
}

function DoneStep({ zone }: { zone: Zone }) {
  return (
    <StepPage step="Done" description="That is all it takes.">
      <Notice
        tone="good"
        title={
          <>
            <DomainName name={zone.ascii_name} /> is active
          </>
        }
        action={
          <ButtonLink to="/zones/$zoneId" params={{ zoneId: zone.id }} rightSection={<ArrowRight size={16} />}>
            Go to overview
          </ButtonLink>
        }
      >
        The edges answer for it from now on.
      </Notice>
      <TryIt zone={zone} />
      <AssignedNameServers zone={zone} />
    </StepPage>
  )
}
