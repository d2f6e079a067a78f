import { Button, Group, Modal, type ModalProps, Stack } from '@mantine/core'
import type { ReactNode } from 'react'

import { Form } from './Form'
import { Notice } from './Notice'
import { useReturnFocus } from './useReturnFocus'

interface Props extends Pick<ModalProps, 'size' | 'onClose'> {
  title: string
  /** The label of the button that goes ahead. */
  action: string
  save: { isPending: boolean; error: Error | null }
  /** What of the refusal no field shows. */
  problem?: string
  onSubmit: () => void
  children: ReactNode
}

export function FormDialog({ action, save, problem, onSubmit, children, ...modal }: Props) {
  useReturnFocus()
  return (
    <Modal opened closeOnClickOutside={false} {...modal}>
      <Form onSubmit={onSubmit} busy={save.isPending} refusal={save.error}>
        <Stack fz="sm" style={{ overflowWrap: 'anywhere' }}>
          {children}
          {problem && <Notice tone="bad">{problem}</Notice>}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={modal.onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={save.isPending}>
              {action}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Modal>
  )
}
