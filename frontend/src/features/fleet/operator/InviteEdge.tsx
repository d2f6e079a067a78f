import { Button, Group, Modal, Stack, TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { components } from '@/api/schema.gen'
import { useWrite } from '@/features/organizations/useWrite'
import { Copyable } from '@/ui/Copyable'
import { moment } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { GroupChoice } from './GroupChoice'

export function InviteEdge({ onClose }: { onClose: () => void }) {
  const [name, setName] = useInputState('')
  const [groupId, setGroupId] = useState<string | null>(null)
  const save = useWrite({
    send: () => result(api.POST('/operator/edge_invitations', { body: { name, group_id: groupId } })),
    summary: () => `Invited ${name}`,
  })
  if (save.data) return <Instructions invitation={save.data} onClose={onClose} />
  const errors = formErrors(save.error, ['/name'])
  return (
    <FormDialog
      title="Add an edge"
      action="Get a token"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        required
        withAsterisk={false}
        data-autofocus
        label="Name"
        description="Such as ams-1. Members see it in their receipts."
        value={name}
        error={errors.fields['/name']}
        onChange={setName}
      />
      <GroupChoice value={groupId} onChange={setGroupId} />
    </FormDialog>
  )
}

interface InstructionsProps {
  invitation: components['schemas']['IssuedEdgeInvitation']
  onClose: () => void
}

function Instructions({ invitation, onClose }: InstructionsProps) {
  return (
    <Modal opened size="lg" title={`Join ${invitation.name}`} closeOnClickOutside={false} onClose={onClose}>
      <Stack fz="sm" style={{ overflowWrap: 'anywhere' }}>
        <div>
          Install the package <code>selvedge-edge</code> on the machine, open its TCP port 8020 to the control plane,
          and run:
        </div>
        <Copyable label="join command" text={invitation.command} />
        <div>
          It asks for this token, which admits one machine, until {moment(new Date(invitation.expires_on))}. That
          machine gets every site’s keys. Copy it now: it is not shown again.
        </div>
        <Copyable label="token" text={invitation.token} />
        <Group justify="flex-end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  )
}
