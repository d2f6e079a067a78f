import { Group, Text } from '@mantine/core'
import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'

/** Stands where a control would be, and says why this member does not have it. */
export function Locked({ children }: { children: ReactNode }) {
  return (
    <Group gap={7} wrap="nowrap" align="flex-start" c="dimmed">
      <Lock size={14} style={{ marginTop: 3 }} />
      <Text size="sm">{children}</Text>
    </Group>
  )
}
