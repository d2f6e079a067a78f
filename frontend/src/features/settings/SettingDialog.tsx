import { Button, Group, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import type { ReactNode } from 'react'

import { SettingControl } from './SettingControl'
import type { Setting } from './useSetting'

interface Props<Value> {
  setting: Setting<Value>
  summary: (saved: Value) => string
  /** The dialog, while it is open. */
  children: (saved: Value, close: () => void) => ReactNode
}

/** For a value with several parts: says what it is, and opens a dialog to change it. */
export function SettingDialog<Value>({ setting, summary, children }: Props<Value>) {
  const { saved, label, mayEdit, save } = setting
  const [isOpen, dialog] = useDisclosure(false, { onOpen: save.reset })
  return (
    <SettingControl setting={setting}>
      {(value) => (
        <Group gap="md" wrap="nowrap">
          <Text size="sm">{summary(saved ?? value)}</Text>
          {mayEdit && (
            <Button flex="none" variant="default" aria-label={`Change ${label}`} onClick={dialog.open}>
              Change
            </Button>
          )}
          {isOpen && children(saved ?? value, dialog.close)}
        </Group>
      )}
    </SettingControl>
  )
}
