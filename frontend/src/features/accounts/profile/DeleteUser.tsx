import { Button, List, Modal, Stack } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import { Confirm } from '@/ui/Confirm'
import { number } from '@/ui/format'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { showFailure } from '@/ui/toasts'

import { leave } from '../session'

const help = (
  <p>
    Your organizations and their sites stay. If you are the last Super Administrator of one, name another or delete it
    first. What you did stays in the audit logs, under your address.
  </p>
)

export function DeleteUser({ email }: { email: string }) {
  const preview = useMutation({
    mutationFn: () => result(api.GET('/user/deletion')),
    onError: showFailure('Could not find out what would be deleted'),
  })
  const remove = useMutation({ mutationFn: () => result(api.DELETE('/user')), onSuccess: leave })
  const { losses = [], obstacles = [] } = preview.data ?? {}
  return (
    <Module
      title="Delete your account"
      description="You will see what goes with it before it does."
      control={
        <Button variant="default" c="var(--bad)" loading={preview.isPending} onClick={() => preview.mutate()}>
          Delete
        </Button>
      }
      help={help}
      api={[]}
    >
      <Modal opened={obstacles.length > 0} title="Your account is still needed" onClose={preview.reset}>
        <Stack gap="xs">
          {obstacles.map((obstacle) => (
            <Notice key={obstacle} tone="warning">
              {obstacle}
            </Notice>
          ))}
        </Stack>
      </Modal>
      {preview.data && obstacles.length === 0 && (
        <Confirm
          title="Delete your account?"
          action="Delete account"
          phrase={email}
          save={remove}
          onClose={preview.reset}
        >
          <div>This cannot be undone. These go with it:</div>
          <List size="sm" withPadding>
            <List.Item>Your details and sign-ins</List.Item>
            {losses.map(({ kind, noun, count }, position) => (
              <List.Item key={position}>
                {kind === 'membership' ? `Your ${noun}` : `${number(count)} ${noun}`}
              </List.Item>
            ))}
          </List>
          <div>What you did stays in the audit logs.</div>
        </Confirm>
      )}
    </Module>
  )
}
