import { Button, Divider, Input, SimpleGrid, Text, Title } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { RefreshCw } from 'lucide-react'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { Copyable } from '@/ui/Copyable'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { TimeAgo } from '@/ui/TimeAgo'

import { NameServers } from './NameServers'
import { zonePath, zoneQuery } from './queries'

const help = (
  <>
    <p>
      A site is served only once you have shown that it is yours, so that nobody else can claim a domain that points at
      these edges.
    </p>
    <p>
      The TXT record lets you test everything here before any visitor arrives. Changing the name servers is what moves
      the traffic; registries can take some hours to publish it. If the domain uses DNSSEC, remove its DS record at the
      registrar first.
    </p>
  </>
)

/** The check runs in the background, so its result shows as a newer `last_check` on the zone. */
function useActivationCheck(zone: Zone) {
  const request = useMutation({
    mutationFn: () => result(api.PUT('/zones/{zone_id}/activation_check', { params: zonePath(zone.id) })),
    onMutate: () => ({ checkedBefore: zone.last_check?.checked_on }),
  })
  const isAwaited = request.isSuccess && request.context?.checkedBefore === zone.last_check?.checked_on
  useQuery({ ...zoneQuery(zone.id), refetchInterval: isAwaited ? 700 : 15_000 })
  return { start: () => request.mutate(), isRunning: request.isPending || isAwaited, error: request.error }
}

export function Activation({ zone }: { zone: Zone }) {
  const check = useActivationCheck(zone)
  return (
    <Module
      title="Prove that this site is yours"
      description="Do either of these, then check. Selvedge also keeps checking by itself."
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
        <Way title="Change the name servers">At your registrar, replace the domain’s name servers with these.</Way>
        <NameServers zone={zone} />
        <Divider label="or" />
        <Way title="Add a TXT record">
          At your present DNS host, add a TXT record with this name and value. No traffic moves yet.
        </Way>
        <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xs">
          <Input.Wrapper label="Name" labelElement="div">
            <Copyable label="TXT record name" text={zone.verification_name} />
          </Input.Wrapper>
          <Input.Wrapper label="Value" labelElement="div">
            <Copyable label="TXT record value" text={zone.verification_key} />
          </Input.Wrapper>
        </SimpleGrid>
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
