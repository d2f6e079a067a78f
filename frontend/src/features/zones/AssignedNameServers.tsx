import type { Zone } from '@/api/types'
import { HostCnames } from '@/features/moving/HostCnames'
import { Module, ModuleBody } from '@/ui/Module'

import { NameServers } from './NameServers'

const help = (
  <p>
    These names are assigned to your organization, which is how a delegation proves that a domain is yours. Selvedge
    checks the delegation daily, and marks the site as moved if it is lost.
  </p>
)

/** A partial zone has none, and gets its CNAMEs instead. */
export function AssignedNameServers({ zone }: { zone: Zone }) {
  if (zone.type === 'partial') return <HostCnames zone={zone} />
  return (
    <Module
      title="Name servers"
      description="Visitors reach the edges while your registrar lists these, and no others."
      help={help}
      api={[{ title: 'Get the site', path: `/zones/${zone.id}` }]}
    >
      <ModuleBody>
        <NameServers zone={zone} />
      </ModuleBody>
    </Module>
  )
}
