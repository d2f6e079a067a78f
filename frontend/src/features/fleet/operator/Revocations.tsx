import { List, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ServerOff } from 'lucide-react'

import { count, list } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { type EdgeRevocation, revocationsQuery } from './queries'

const help = (
  <p>
    A revoked edge is sent nothing more, and its key cannot join again. It keeps what it held, and serves that to
    whoever asks it, so stop the machine or withdraw its routes too.
  </p>
)

export function Revocations() {
  const { page, turnTo } = useListing('revoked')
  const revocations = useQuery(revocationsQuery(page))
  if (!revocations.error && !revocations.data?.result_info.total_count) return null
  return (
    <Module
      title="Revoked"
      description="Edges that were shut out, and what they knew."
      help={help}
      api={[{ title: 'List them', path: '/operator/edge_revocations' }]}
    >
      <PagedRows
        query={revocations}
        noun="revoked edge"
        row={(revocation) => <RevocationRow {...revocation} />}
        empty={null}
        onPage={turnTo}
      />
    </Module>
  )
}

function RevocationRow({ name, revoked_on, zones, certificate_keys, signed_zones, remedies }: EdgeRevocation) {
  const held = [
    count(zones, 'site'),
    count(certificate_keys, 'certificate key'),
    count(signed_zones, 'zone-signing key'),
  ]
  return (
    <Row
      icon={<ServerOff size={17} />}
      title={name}
      detail={
        <>
          <TimeAgo time={revoked_on} /> · {remedies.length > 0 ? `It held ${list(held)}` : 'It was never sent anything'}
        </>
      }
      aside={null}
    >
      {remedies.length > 0 && (
        <details>
          <Text component="summary" size="sm">
            If the machine may be in other hands
          </Text>
          <List size="sm" mt="xs" pr="md">
            {remedies.map((remedy) => (
              <List.Item key={remedy}>{remedy}</List.Item>
            ))}
          </List>
        </details>
      )}
    </Row>
  )
}
