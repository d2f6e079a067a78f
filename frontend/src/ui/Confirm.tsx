import { Button, Group, Modal, Stack, TextInput } from '@mantine/core'
import { type ReactNode, useState } from 'react'

import { Form } from './Form'
import { verbatim } from './inputs'
import { Notice } from './Notice'
import { useReturnFocus } from './useReturnFocus'

interface Props {
  title: string
  /** The label of the button that goes ahead. */
  action: string
  /** Must be typed before going ahead, for what cannot be put back. */
  phrase?: string
  save: { mutate: () => void; isPending: boolean; error: Error | null }
  onClose: () => void
  children: ReactNode
}

export function Confirm({ title, action, phrase, save, onClose, children }: Props) {
  const [typed, setTyped] = useState('')
  useReturnFocus()
  return (
    <Modal opened title={title} onClose={onClose}>
      <Form onSubmit={() => save.mutate()} busy={save.isPending}>
        <Stack fz="sm" style={{ overflowWrap: 'anywhere' }}>
          {children}
          {phrase && (
            <TextInput
              {...verbatim}
              data-autofocus
              label={`Type ${phrase} to confirm`}
              value={typed}
              onChange={(event) => setTyped(event.currentTarget.value)}
            />
          )}
          {save.error && <Notice tone="bad">{save.error.message}</Notice>}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose} data-autofocus={phrase ? undefined : true}>
              Cancel
            </Button>
            <Button type="submit" color="red" loading={save.isPending} disabled={!!phrase && typed.trim() !== phrase}>
              {action}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Modal>
  )
}
