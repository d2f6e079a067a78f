import { Button, Stack } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { Form } from '@/ui/Form'
import { Notice } from '@/ui/Notice'

import { AskForLink } from './AskForLink'
import { Doorway } from './Doorway'
import { NewPasswordField } from './fields'
import { leave } from './session'
import { useLinkToken } from './useLinkToken'

export function ResetPasswordPage() {
  const token = useLinkToken()
  if (token) return <NewPassword key={token} token={token} />
  return (
    <Doorway
      title="Reset your password"
      description="You will get a link with which to choose a new one."
      footer={<Link to="/sign-in">Back to sign-in</Link>}
    >
      <AskForLink
        path="/password_reset/link"
        sent={(email) => `If ${email} has an account, a link is on its way. It works for an hour.`}
      />
    </Doorway>
  )
}

function NewPassword({ token }: { token: string }) {
  const [password, setPassword] = useInputState('')
  const reset = useMutation({ mutationFn: () => result(api.POST('/password_reset', { body: { token, password } })) })
  const errors = formErrors(reset.error, ['/password'])
  if (reset.data) {
    return (
      <Doorway title="Your password is changed" description={`${reset.data.email} has been signed out everywhere.`}>
        <Button size="md" fullWidth autoFocus onClick={leave}>
          Go to sign-in
        </Button>
      </Doorway>
    )
  }
  return (
    <Doorway
      title="Choose a new password"
      description="This signs you out everywhere."
      footer={<Link to="/reset-password">Ask for a new link</Link>}
    >
      <Form onSubmit={() => reset.mutate()} busy={reset.isPending} refusal={reset.error}>
        <Stack>
          <NewPasswordField
            label="New password"
            autoFocus
            value={password}
            error={errors.fields['/password']}
            onChange={setPassword}
          />
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
          <Button type="submit" size="md" mt={4} loading={reset.isPending}>
            Change password
          </Button>
        </Stack>
      </Form>
    </Doorway>
  )
}
