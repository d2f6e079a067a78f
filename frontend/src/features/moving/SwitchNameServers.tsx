import { Button } from '@mantine/core'
import { RefreshCw } from 'lucide-react'

import type { Zone } from '@/api/types'
import { NameServers } from '@/features/zones/NameServers'
import { useActivationCheck } from '@/features/zones/useActivationCheck'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { TimeAgo } from '@/ui/TimeAgo'

const help = (
  <p>
    Resolvers remember the old name servers for up to two days. Leave the zone at your old DNS host, and your origins
    open to visitors, for that long. Until then, make any change to a record in both places.
  </p>
)

export function SwitchNameServers({ zone }: { zone: Zone }) {
  const check = useActivationCheck(zone)
  return (
    <Module
      title="Switch the name servers"
      description="Last, replace the domain’s name servers at your registrar with these. This is what moves your visitors."
      control={
        <Button variant="default" leftSection={<RefreshCw size={15} />} loading={check.isRunning} onClick={check.start}>
          I have switched
        </Button>
      }
      help={help}
      api={[{ title: 'Check now', method: 'PUT', path: `/zones/${zone.id}/activation_check` }]}
    >
      <ModuleBody>
        {check.error && <Notice tone="bad">{check.error.message}</Notice>}
        {check.hasRun && zone.last_check && (
          <Notice tone="info">
            The registry did not list them <TimeAgo time={zone.last_check.checked_on} />. That can take some hours, and
            Selvedge keeps checking.
          </Notice>
        )}
        <NameServers zone={zone} />
      </ModuleBody>
    </Module>
  )
}
