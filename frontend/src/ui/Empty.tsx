import { Group, Stack, Text, ThemeIcon, Title } from '@mantine/core'
import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

import { DocumentTitle } from './Page'

interface Props {
  icon: LucideIcon
  title: string
  actions?: ReactNode
  /** Nothing else is on the page, so the title is the page's. */
  fillsPage?: boolean
  children: ReactNode
}

export function Empty({ icon: Icon, title, actions, fillsPage = false, children }: Props) {
  return (
    <Stack align="center" ta="center" gap={6} px="md" py={fillsPage ? 96 : 40}>
      {fillsPage && <DocumentTitle parts={[title]} />}
      <ThemeIcon size={48} radius="xl" bg="var(--info-wash)" c="var(--info)" mb={6}>
        <Icon size={22} />
      </ThemeIcon>
      <Title order={fillsPage ? 1 : 3}>{title}</Title>
      <Text
        c="dimmed"
        size={fillsPage ? 'md' : 'sm'}
        maw="min(28rem, 100%)"
        style={{ overflowWrap: 'anywhere', textWrap: 'balance' }}
      >
        {children}
      </Text>
      {actions && (
        <Group mt="sm" gap="xs" justify="center">
          {actions}
        </Group>
      )}
    </Stack>
  )
}
