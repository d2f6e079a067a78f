import { Button, Divider, Text, Title } from '@mantine/core'
import { RefreshCw } from 'lucide-react'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { OutsideRecords } from '@/features/moving/OutsideRecords'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { TimeAgo } from '@/ui/TimeAgo'

import { NameServers } from './NameServers'
import { useActivationCheck } from './useActivationCheck'

const help = (
  <>
    <p>
      A site is served only once you have shown that it is yours, so that nobody else can claim a domain that points at
      these edges.
    </p>
    <p>
      The TXT record lets you get the certificate and test everything here before any visitor arrives. If you change the
      name servers first, the site is unreachable until Selvedge has noticed, and lacks HTTPS until it has a
      certificate.
    </p>
  </>
)

export function Activation({ zone }: { zone: Zone }) {
  const check = useActivationCheck(zone)
  return (
    <Module
      title="Prove that this site is yours"
      description={`${zone.type === 'full' ? 'Do either of these' : 'Add this record'}, then check. Selvedge also keeps checking by itself.`}
      control={
        may(zone, 'zone:edit') ? (
          <Button leftSection={<RefreshCw size={15} />} loading={check.isRunning} onClick={check.start}>
            Check now
          </Button>
        ) : (
          <Locked>Your roles do not let you start a check.</Locked>
        )
      }
      help={help}
      api={[{ title: 'Check now', method: 'PUT', path: `/zones/${zone.id}/activation_check` }]}
    >
      <ModuleBody>
        {check.error && <Notice tone="bad">{check.error.message}</Notice>}
        {zone.last_check?.problem && (
          <Notice
            tone="warning"
            title={
              <>
                Not proved when checked <TimeAgo time={zone.last_check.checked_on} />
              </>
            }
          >
            {zone.last_check.problem}
          </Notice>
        )}
        <Way title="Add a TXT record">
          At your present DNS host, add a TXT record with this name and value. No traffic moves yet.
        </Way>
        <OutsideRecords records={[{ type: 'TXT', name: zone.verification_name, content: zone.verification_key }]} />
        {zone.type === 'full' && (
          <>
            <Divider label="or, if the site has no visitors yet" />
            <Way title="Change the name servers">At your registrar, replace the domain’s name servers with these.</Way>
            <NameServers zone={zone} />
          </>
        )}
      </ModuleBody>
    </Module>
  )
}

function Way({ title, children }: { title: string; children: string }) {
  return (
    <div>
      <Title order={3}>{title}</Title>
      <Text size="sm" c="dimmed">
        {children}
      </Text>
    </div>
  )
}
