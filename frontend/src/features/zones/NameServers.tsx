import { SimpleGrid } from '@mantine/core'

import type { Zone } from '@/api/types'
import { Copyable } from '@/ui/Copyable'

export function NameServers({ zone }: { zone: Zone }) {
  return (
    <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="xs">
      {zone.name_servers.map((name, index) => (
        <Copyable key={name} label={`name server ${index + 1}`} text={name} />
      ))}
    </SimpleGrid>
  )
}
