import { Button } from '@mantine/core'
import { useDisclosure, useInputState } from '@mantine/hooks'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useUser } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'

import { NewPasswordField } from '../fields'

const help = <p>A new password ends your other sign-ins. Your API tokens and your key keep working.</p>

export function Password({ isSet }: { isSet: boolean }) {
  const [isEditing, editing] = useDisclosure()
  const action = isSet ? 'Change password' : 'Set a password'
  return (
    <Module
      title="Password"
      description={isSet ? 'Use one that you use nowhere else.' : 'You have none: you came by single sign-on.'}
      control={
        <Button variant="default" onClick={editing.open}>
          {action}
        </Button>
      }
      help={help}
      api={[]}
    >
      {isEditing && <PasswordDialog title={action} onClose={editing.close} />}
    </Module>
  )
}

function PasswordDialog({ title, onClose }: { title: string; onClose: () => void }) {
  const { email } = useUser()
  const [password, setPassword] = useInputState('')
  const save = useWrite({
    send: () => result(api.PUT('/user/password', { body: { password } })),
    summary: () => 'Changed your password',
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/password'])
  return (
    <FormDialog
      title={title}
      action="Save"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <NewPasswordField
        label="New password"
        size="sm"
        data-autofocus
        value={password}
        error={errors.fields['/password']}
        onChange={setPassword}
      />
      <div>Your other sign-ins will end.</div>
    </FormDialog>
  )
}
