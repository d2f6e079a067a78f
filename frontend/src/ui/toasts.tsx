import { Group, Text } from '@mantine/core'
import { type NotificationData, notifications } from '@mantine/notifications'

import { toneIcons } from './Notice'
import type { Tone } from './Status'

/** One toast shows at a time, so that it always speaks of the latest action. */
export function showToast(toast: NotificationData) {
  notifications.clean()
  notifications.show(toast)
}

/** For a control with no form around it to show the error in. */
export const showFailure = (title: string) => (error: Error) =>
  showToast({ autoClose: false, message: <Report tone="bad" title={title} lines={[error.message]} /> })

export function Report({ tone, title, lines = [] }: { tone: Tone; title: string; lines?: string[] }) {
  const Icon = toneIcons[tone]
  return (
    <Group gap={10} wrap="nowrap" align="flex-start" data-tone={tone}>
      <Icon size={22} color="var(--tone)" />
      <div style={{ minWidth: 0, overflowWrap: 'anywhere' }}>
        <Text fz={15} lh="22px" fw={600} c="var(--mantine-color-text)">
          {title}
        </Text>
        {lines.map((line) => (
          <Text key={line} size="sm" c="dimmed">
            {line}
          </Text>
        ))}
      </div>
    </Group>
  )
}
