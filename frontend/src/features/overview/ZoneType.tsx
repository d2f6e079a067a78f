import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { Confirm } from '@/ui/Confirm'
import { Module } from '@/ui/Module'

const help = (
  <p>
    The edges answer both ways for either kind of site, so converting disturbs no visitor. It changes what Selvedge asks
    you to set up, and how certificates are validated.
  </p>
)

const types = {
  full: {
    other: 'partial',
    description: 'Full: Selvedge answers for the whole domain.',
    next: 'Your DNS will be at another host, which needs a TXT record as proof and a CNAME for each proxied name.',
  },
  partial: {
    other: 'full',
    description: 'Partial: your DNS is at another host, and CNAMEs lead single names here.',
    next: 'You will need every record of the domain here, before you switch its name servers.',
  },
} as const

export function ZoneType({ zone }: { zone: Zone }) {
  const [isConfirming, confirmation] = useDisclosure()
  const { other, description, next } = types[zone.type]
  const save = useSave({
    zone,
    send: () => answer(api.PATCH('/zones/{zone_id}', { params: zonePath(zone.id), body: { type: other } })),
    summary: ({ type }) => `${zone.ascii_name} is now a ${type} site`,
    onSaved: confirmation.close,
  })
  return (
    <Module
      title="DNS setup"
      description={description}
      control={
        <Button variant="default" onClick={confirmation.open}>
          Convert to {other}
        </Button>
      }
      help={help}
      api={[{ title: 'Convert', method: 'PATCH', path: `/zones/${zone.id}`, json: { type: other } }]}
    >
      {isConfirming && (
        <Confirm title={`Convert to a ${other} site?`} action="Convert" save={save} onClose={confirmation.close}>
          {next}
        </Confirm>
      )}
    </Module>
  )
}
