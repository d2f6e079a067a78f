import { Button, Group, Stack, TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { Form } from '@/ui/Form'
import { Notice } from '@/ui/Notice'

import { EmailField, NewPasswordField } from './fields'

interface Props {
  token: string
  /** The address that an invitation is for. Without one, the user names an organization of their own. */
  invited?: string
  onSignedUp: () => unknown
}

export function SignUpForm({ token, invited, onSignedUp }: Props) {
  const [firstName, setFirstName] = useInputState('')
  const [lastName, setLastName] = useInputState('')
  const [organization, setOrganization] = useInputState('')
  const [password, setPassword] = useInputState('')
  const body = { token, password, first_name: firstName, last_name: lastName }
  const signUp = useMutation({
    mutationFn: () =>
      invited
        ? result(api.POST('/invitations/sign_up', { body }))
        : result(api.POST('/sign_up', { body: { ...body, account_name: organization } })),
    onSuccess: () => onSignedUp(),
  })
  const isBusy = signUp.isPending || signUp.isSuccess
  const { fields, rest } = formErrors(signUp.error, ['/first_name', '/last_name', '/account_name', '/password'])
  return (
    <Form onSubmit={() => signUp.mutate()} busy={isBusy} refusal={signUp.error}>
      <Stack>
        {invited && <EmailField readOnly value={invited} />}
        <Group grow align="flex-start" gap="sm">
          <TextInput
            label="First name"
            size="md"
            autoComplete="given-name"
            value={firstName}
            error={fields['/first_name']}
            onChange={setFirstName}
          />
          <TextInput
            label="Last name"
            size="md"
            autoComplete="family-name"
            value={lastName}
            error={fields['/last_name']}
            onChange={setLastName}
          />
        </Group>
        {!invited && (
          <TextInput
            label="Organization"
            description="It holds your sites. You can invite others to it."
            size="md"
            autoComplete="organization"
            required
            withAsterisk={false}
            value={organization}
            error={fields['/account_name']}
            onChange={setOrganization}
          />
        )}
        <NewPasswordField value={password} error={fields['/password']} onChange={setPassword} />
        {rest && <Notice tone="bad">{rest}</Notice>}
        <Button type="submit" size="md" mt={4} loading={isBusy}>
          {invited ? 'Create account and join' : 'Create account'}
        </Button>
      </Stack>
    </Form>
  )
}
