import { Button, type ButtonProps, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useNavigate } from '@tanstack/react-router'
import { Plus } from 'lucide-react'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { FormDialog } from '@/ui/FormDialog'

import { useWrite } from './useWrite'

export function CreateOrganization(props: ButtonProps) {
  const [isOpen, dialog] = useDisclosure()
  return (
    <>
      <Button leftSection={<Plus size={16} />} onClick={dialog.open} {...props}>
        Create an organization
      </Button>
      {isOpen && <Dialog onClose={dialog.close} />}
    </>
  )
}

function Dialog({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState('')
  const navigate = useNavigate()
  const save = useWrite({
    send: () => result(api.POST('/accounts', { body: { name } })),
    summary: (created) => `Created ${created.name}`,
    onSaved: ({ id }) => navigate({ to: '/', search: { organization: id } }),
  })
  const errors = formErrors(save.error, ['/name'])
  return (
    <FormDialog
      title="Create an organization"
      action="Create"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        description="You will be its Super Administrator. It has sites, members and name servers of its own."
        data-autofocus
        required
        withAsterisk={false}
        value={name}
        error={errors.fields['/name']}
        onChange={(event) => setName(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
