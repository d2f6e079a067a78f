import { useQuery } from '@tanstack/react-query'
import { Server, ServerOff } from 'lucide-react'

import type { EdgeState, Zone } from '@/api/types'
import { Empty } from '@/ui/Empty'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'

import { zoneEdgesQuery } from './queries'

const looks: Record<EdgeState['state'], StatusLook & { detail: string }> = {
  serving: { tone: 'good', label: 'Serving', detail: 'Has the newest change.' },
  waiting: { tone: 'info', label: 'Updating', detail: 'The newest change is on its way.' },
  refused: { tone: 'bad', label: 'Refused', detail: 'It serves the last good version.' },
  offline: { tone: 'warning', label: 'Offline', detail: 'It will catch up when it reconnects.' },
}

const help = (
  <>
    <p>
      Edges are the servers that answer this site’s DNS queries and proxy its traffic. An edge counts as serving only
      once it has confirmed the newest change itself.
    </p>
    <p>
      An offline edge has lost touch with the control plane; if it is still running, it serves what it had. An edge that
      refuses a change keeps the last good version and gives its reason here.
    </p>
  </>
)

export function Edges({ zone }: { zone: Zone }) {
  const edges = useQuery({ ...zoneEdgesQuery(zone.id), refetchInterval: 5000 })
  return (
    <Module
      title="Edges"
      description="What each edge reports about this site."
      help={help}
      api={[{ title: 'List the edges’ states', path: `/zones/${zone.id}/edges` }]}
    >
      <Loaded query={edges} what="edges" rows={2}>
        {(states) =>
          states.length === 0 ? (
            <Empty icon={ServerOff} title="No edge is in service">
              Nothing is served until the operator adds an edge.
            </Empty>
          ) : (
            <Rows label="Edges">
              {states.map(({ name, state, reason }) => (
                <Row
                  key={name}
                  icon={<Server size={17} />}
                  title={name}
                  detail={`${reason} ${looks[state].detail}`}
                  aside={<Status tone={looks[state].tone} label={looks[state].label} />}
                />
              ))}
            </Rows>
          )
        }
      </Loaded>
    </Module>
  )
}
