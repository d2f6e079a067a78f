import { useQuery } from '@tanstack/react-query'
import { FileX } from 'lucide-react'

import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { type Edge, refusalsQuery } from './queries'

const help = (
  <p>
    An edge checks all that it is sent. When it refuses a version, it goes on serving the last good one, and the refusal
    stays here until it has taken a later one.
  </p>
)

export function Refusals({ edge }: { edge: Edge }) {
  const { page, turnTo } = useListing('refusals')
  return (
    <Module
      title="Refused updates"
      description="What this edge would not take, and why."
      help={help}
      api={[{ title: 'List refusals', path: `/operator/edges/${edge.id}/refusals` }]}
    >
      <PagedRows
        query={useQuery(refusalsQuery(edge.id, page))}
        noun="refusal"
        row={({ id, kind, name, reason, held_version, refused_version }) => (
          <Row
            icon={<FileX size={17} />}
            title={kind === 'platform' ? 'The platform' : name || `The ${kind} ${id}`}
            detail={`Version ${refused_version}: ${reason}`}
            aside={<Status tone="bad" label={held_version > 0 ? `Serves version ${held_version}` : 'Not served'} />}
          />
        )}
        empty={<NoRows>None.</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}
