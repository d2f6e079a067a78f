import { SimpleGrid, Text } from '@mantine/core'
import type { ReactNode } from 'react'

import { Expiry } from '@/features/tls/Expiry'
import { fileSize, number } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import { lagOf, loadOf, statusOf, troublesOf } from './condition'
import type { Edge } from './queries'

const help = (
  <p>
    An edge reports every few seconds. Its lag counts the sites, organizations and platform settings whose newest
    version it has neither taken nor refused. Own errors are those that the edge caused, and not an origin.
  </p>
)

const rate = (value: number) => `${value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 })} a second`

function factsOf(edge: Edge): [string, ReactNode][] {
  const { vitals, certified_until } = edge
  const now = edge.vitals_are_fresh ? vitals : null
  return [
    ['Version', vitals ? `${vitals.version} (${vitals.build.slice(0, 8)})` : 'Not reported'],
    ['Lag', lagOf(edge)],
    ['Started', now && <TimeAgo key="started" time={now.started_on} />],
    ['Last report', vitals && !now && <TimeAgo key="report" time={vitals.taken_on} />],
    ['Load', loadOf(edge)],
    ['Memory', now && fileSize(now.memory_bytes)],
    ['Requests', now && rate(now.requests_per_second)],
    ['Own errors', now && rate(now.own_errors_per_second)],
    ['DNS replies', now && rate(now.dns_replies_per_second)],
    ['Connections', now && number(now.connections)],
    ['Certificate', certified_until && <Expiry key="expiry" time={certified_until} isRenewed={edge.connected} />],
  ]
}

export function Vitals({ edge }: { edge: Edge }) {
  return (
    <Module
      title={edge.name}
      description={`The workers seek it at ${edge.control_address}.`}
      control={<Status {...statusOf(edge)} />}
      help={help}
      api={[{ title: 'Read this edge', path: `/operator/edges/${edge.id}` }]}
    >
      <ModuleBody>
        {troublesOf(edge).map((trouble) => (
          <Notice key={trouble} tone="warning">
            {trouble}
          </Notice>
        ))}
        <SimpleGrid component="dl" cols={{ base: 2, sm: 4 }} m={0}>
          {factsOf(edge)
            .filter(([, value]) => Boolean(value))
            .map(([name, value]) => (
              <div key={name}>
                <Text component="dt" size="xs" c="dimmed">
                  {name}
                </Text>
                <Text component="dd" size="sm" fw={500}>
                  {value}
                </Text>
              </div>
            ))}
        </SimpleGrid>
      </ModuleBody>
    </Module>
  )
}
