import type { Zone } from '@/api/types'
import { list } from '@/ui/format'
import { Notice } from '@/ui/Notice'

export function FormerNameServers({ zone }: { zone: Zone }) {
  if (zone.former_name_servers.length === 0) return null
  return (
    <Notice tone="warning" title="Update the name servers at your registrar">
      This site came from another organization. Replace {list(zone.former_name_servers)} with{' '}
      <b>{list(zone.name_servers)}</b>. It is served meanwhile.
    </Notice>
  )
}
