import { Skeleton, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'

import { Locked } from '@/ui/Locked'

import type { Setting } from './useSetting'

interface Props<Value> {
  setting: Setting<Value>
  children: (value: Value) => ReactNode
}

/** What every setting's control needs: a stand-in until its value is known, and the reason if it is read-only. */
export function SettingControl<Value>({ setting, children }: Props<Value>) {
  const { label, value, loadError, mayEdit } = setting
  if (value !== undefined) {
    return (
      <Stack gap={6} align="flex-end">
        {children(value)}
        {!mayEdit && <Locked>Read-only</Locked>}
      </Stack>
    )
  }
  if (!loadError) return <Skeleton role="status" aria-label={`Loading ${label}`} width={80} height={24} />
  return (
    <Text role="alert" size="sm" c="var(--bad)" maw="20rem">
      Could not load this setting. {loadError.message}
    </Text>
  )
}
