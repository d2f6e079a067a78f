import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { Confirm } from '@/ui/Confirm'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { showFailure } from '@/ui/toasts'

const help = (
  <p>
    Pausing shows whether a fault lies with the proxy or with the origin. The edges go on answering DNS, but give
    proxied names their origins’ own addresses. Your records are not changed, and resolvers follow within a minute.
  </p>
)

export function PauseZone({ zone }: { zone: Zone }) {
  const [isConfirming, confirmation] = useDisclosure()
  const change = { paused: !zone.paused }
  const save = useSave({
    zone,
    send: () => answer(api.PATCH('/zones/{zone_id}', { params: zonePath(zone.id), body: change })),
    summary: ({ paused }) => `${paused ? 'Paused' : 'Resumed'} ${zone.ascii_name}`,
    onSaved: confirmation.close,
    onError: zone.paused ? showFailure('Could not resume the site') : undefined,
  })
  return (
    <Module
      title="Pause the proxy"
      description={
        zone.paused
          ? 'Paused: visitors go straight to your origins.'
          : 'Send visitors straight to your origins for a while. DNS keeps working.'
      }
      control={
        may(zone, 'zone:edit') ? (
          <Button
            variant={zone.paused ? 'filled' : 'default'}
            loading={save.isPending && !isConfirming}
            onClick={zone.paused ? () => save.mutate() : confirmation.open}
          >
            {zone.paused ? 'Resume' : 'Pause'}
          </Button>
        ) : (
          <Locked>Your roles do not let you change this.</Locked>
        )
      }
      help={help}
      api={[{ title: zone.paused ? 'Resume' : 'Pause', method: 'PATCH', path: `/zones/${zone.id}`, json: change }]}
    >
      {isConfirming && (
        <Confirm title={`Pause ${zone.ascii_name}?`} action="Pause site" save={save} onClose={confirmation.close}>
          DNS will give out your origins’ own addresses, and anyone who looks them up can keep them.
        </Confirm>
      )}
    </Module>
  )
}
