import { Group, Stack, Text, Title } from '@mantine/core'
import type { ReactNode } from 'react'

interface Props {
  title: string
  /** What the page is about, such as a site's name. It tells browser tabs apart. */
  subject?: string
  /** The open tab, likewise. */
  section?: string
  description?: ReactNode
  aside?: ReactNode
  children: ReactNode
}

export function Page({ title, subject, section, description, aside, children }: Props) {
  return (
    <Stack gap="lg">
      <DocumentTitle parts={[section, title, subject]} />
      <Group justify="space-between" mb={4}>
        <div style={{ minWidth: 0, overflowWrap: 'anywhere' }}>
          <Title order={1}>{title}</Title>
          {description && (
            <Text c="dimmed" mt={4}>
              {description}
            </Text>
          )}
        </div>
        {aside}
      </Group>
      {children}
    </Stack>
  )
}

export function DocumentTitle({ parts }: { parts: (string | undefined)[] }) {
  return <title>{[...parts, 'Selvedge'].filter(Boolean).join(' · ')}</title>
}
