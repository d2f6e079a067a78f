import { Button, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { Plus, Server } from 'lucide-react'
import { useState } from 'react'

import type { ApiCall } from '@/api/curl'
import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { lagOf, loadOf, statusOf, troublesOf } from './condition'
import { Groups } from './Groups'
import { Invitations } from './Invitations'
import { InviteEdge } from './InviteEdge'
import { type Edge, edgesQuery } from './queries'
import { Revocations } from './Revocations'

const help = (
  <>
    <p>
      A new edge is <b>filling</b> until it holds every site, and only then appears in answers. One that is{' '}
      <b>offline</b> goes on serving what it has, and catches up when it is back. A <b>drained</b> one is in no answer,
      but serves whoever still comes.
    </p>
    <p>
      An edge’s certificate renews itself while it is connected. One that was away until that expired needs{' '}
      <code>selvedge manage readmit_edge</code>.
    </p>
  </>
)

const calls: ApiCall[] = [
  { title: 'List edges', path: '/operator/edges' },
  { title: 'Get a token for a new one', method: 'POST', path: '/operator/edge_invitations', json: { name: 'ams-1' } },
]

export function EdgesPage() {
  const { page, turnTo } = useListing()
  const edges = useQuery(edgesQuery(page))
  const [isInviting, setInviting] = useState(false)
  const add = (
    <Button leftSection={<Plus size={16} />} onClick={() => setInviting(true)}>
      Add an edge
    </Button>
  )
  return (
    <>
      <Module title="Edges" description="The servers that carry the traffic." control={add} help={help} api={calls}>
        <PagedRows
          query={edges}
          noun="edge"
          row={(edge) => <EdgeRow edge={edge} />}
          empty={
            <Empty icon={Server} title="No edges yet">
              Nothing is served until you add one.
            </Empty>
          }
          onPage={turnTo}
        />
        {isInviting && <InviteEdge onClose={() => setInviting(false)} />}
      </Module>
      <Invitations />
      <Groups />
      <Revocations />
    </>
  )
}

function EdgeRow({ edge }: { edge: Edge }) {
  const facts = [edge.group?.name, edge.public_addresses.join(', '), edge.vitals?.version, loadOf(edge)]
  return (
    <Row
      icon={<Server size={17} />}
      title={
        <Link to="/operator/edges/$edgeId" params={{ edgeId: edge.id }}>
          {edge.name}
        </Link>
      }
      detail={
        <>
          {facts.filter(Boolean).join(' · ')} · {lagOf(edge)}
          {troublesOf(edge).map((trouble) => (
            <Text key={trouble} inherit c="var(--bad)">
              {trouble}
            </Text>
          ))}
          {edge.last_crash_on && (
            <Text inherit c="var(--warning)">
              Last crash: <TimeAgo time={edge.last_crash_on} />
            </Text>
          )}
        </>
      }
      aside={<Status {...statusOf(edge)} />}
    />
  )
}
