import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQueryClient } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath, zoneQuery } from '@/features/zones/queries'
import { Confirm } from '@/ui/Confirm'
import { Module } from '@/ui/Module'

const help = (
  <p>
    Point the domain’s name servers elsewhere first, or it will stop resolving. To keep a copy of the records, export
    them from the DNS app. The name can be added again at once.
  </p>
)

export function DeleteZone({ zone }: { zone: Zone }) {
  const [isConfirming, confirmation] = useDisclosure()
  const navigate = useNavigate()
  const client = useQueryClient()
  const save = useSave({
    zone,
    send: () => answer(api.DELETE('/zones/{zone_id}', { params: zonePath(zone.id) })),
    summary: () => `Deleted ${zone.ascii_name}`,
    onSaved: async () => {
      await navigate({ to: '/' })
      client.removeQueries({ queryKey: zoneQuery(zone.id).queryKey })
    },
  })
  return (
    <Module
      title="Delete this site"
      description="Remove the site and all its DNS records from every edge."
      control={
        <Button variant="default" c="var(--bad)" onClick={confirmation.open}>
          Delete
        </Button>
      }
      help={help}
      api={[{ title: 'Delete the site', method: 'DELETE', path: `/zones/${zone.id}` }]}
    >
      {isConfirming && (
        <Confirm
          title={`Delete ${zone.ascii_name}?`}
          action="Delete site"
          phrase={zone.ascii_name}
          save={save}
          onClose={confirmation.close}
        >
          The edges will stop answering for this site at once, and all its DNS records will be deleted. For 30 days you
          can restore it under the organization’s History, but without its uploaded certificates and DNSSEC keys.
        </Confirm>
      )}
    </Module>
  )
}
