import { Group, Progress, SimpleGrid, Text } from '@mantine/core'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'

import { useOrganization } from '@/features/organizations/useOrganization'
import { number } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import { type Usage, usageQuery } from './queries'

const help = (
  <p>
    The platform’s operator sets quotas, for the organization and all its sites together. At a quota you can still edit
    and delete, but add nothing more of that kind.
  </p>
)

export function OwnUsage() {
  const { id } = useOrganization()
  return (
    <Module
      title="Usage and quotas"
      description="What this organization has, and how much it may have."
      help={help}
      api={[{ title: 'Read usage and quotas', path: `/accounts/${id}/quota_usage` }]}
    >
      <Gauges query={useQuery(usageQuery(id))} />
    </Module>
  )
}

export function Gauges({ query }: { query: UseQueryResult<Usage[]> }) {
  return (
    <Loaded query={query} what="the usage">
      {(all) => (
        <ModuleBody>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xl" verticalSpacing="sm">
            {all.map((usage) => (
              <Gauge key={usage.name} {...usage} />
            ))}
          </SimpleGrid>
        </ModuleBody>
      )}
    </Loaded>
  )
}

function Gauge({ label, used, limit }: Usage) {
  const isFull = limit !== null && used >= limit
  return (
    <div role="group" aria-label={label}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm">{label}</Text>
        <Text size="sm" fw={500} c={isFull ? 'var(--bad)' : undefined}>
          {limit === null ? number(used) : `${number(used)} of ${number(limit)}`}
        </Text>
      </Group>
      {limit !== null && (
        <Progress
          mt={4}
          size="sm"
          aria-label="Share of the quota"
          value={isFull ? 100 : (100 * used) / limit}
          color={isFull ? 'red' : undefined}
        />
      )}
    </div>
  )
}
