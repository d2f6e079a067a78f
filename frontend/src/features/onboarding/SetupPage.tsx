import { Group } from '@mantine/core'
import { getRouteApi } from '@tanstack/react-router'
import { ArrowRight } from 'lucide-react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { Records } from '@/features/dns/Records'
import { OriginProbe } from '@/features/moving/OriginProbe'
import { EncryptionMode } from '@/features/tls/mode/EncryptionMode'
import { Activation } from '@/features/zones/Activation'
import { useZone } from '@/features/zones/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { DomainName } from '@/ui/DomainName'
import { NotAllowed } from '@/ui/NotAllowed'

import { GoLiveStep } from './GoLiveStep'
import { StepPage } from './StepPage'

const route = getRouteApi('/signed-in/zones/$zoneId/setup')

/** The steps after the site exists. They follow from its address and status, so they can be left and resumed. */
export function SetupPage() {
  const zone = useZone()
  const { step } = route.useSearch()
  if (!may(zone, 'zone:edit')) return <NotAllowed what="setting up this site" />
  if (!step && may(zone, 'dns_records:read')) return <RecordsStep zone={zone} />
  if (step !== 'activate' && may(zone, 'ssl:read')) return <EncryptionStep zone={zone} />
  return zone.status === 'active' ? <GoLiveStep zone={zone} /> : <ActivateStep zone={zone} />
}

function RecordsStep({ zone }: { zone: Zone }) {
  return (
    <StepPage
      step="Records"
      description={
        zone.type === 'partial' ? (
          'Add a proxied record, with its origin’s address, for each host that the edges should serve.'
        ) : (
          <>
            Bring over every record that <DomainName name={zone.ascii_name} /> needs, those for mail too.
          </>
        )
      }
    >
      <Records zone={zone} />
      <Group>
        <Continue zone={zone} step="encryption" />
      </Group>
    </StepPage>
  )
}

function EncryptionStep({ zone }: { zone: Zone }) {
  return (
    <StepPage
      step="Encryption"
      description="Visitors get HTTPS from the edges. Choose how the edges reach your origins."
    >
      <OriginProbe zone={zone} />
      <EncryptionMode zone={zone} />
      <Group gap="xs">
        <Continue zone={zone} step="activate" />
        <ButtonLink to="/zones/$zoneId/setup" params={{ zoneId: zone.id }} variant="default">
          Back to records
        </ButtonLink>
      </Group>
    </StepPage>
  )
}

function Continue({ zone, step }: { zone: Zone; step: 'encryption' | 'activate' }) {
  return (
    <ButtonLink
      to="/zones/$zoneId/setup"
      params={{ zoneId: zone.id }}
      search={{ step }}
      rightSection={<ArrowRight size={16} />}
    >
      Continue
    </ButtonLink>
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
