import { Button, PasswordInput, Stack, TextInput } from '@mantine/core'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import { Form } from '@/ui/Form'
import { Notice } from '@/ui/Notice'

import { useSignIn } from './session'

/** With `knownEmail`, only the password is asked for. */
export function SignInForm({ knownEmail }: { knownEmail?: string }) {
  const [email, setEmail] = useState(knownEmail ?? '')
  const [password, setPassword] = useState('')
  const signIn = useSignIn()
  const errors = formErrors(signIn.error, ['/email', '/password'])
  return (
    <Form onSubmit={() => signIn.mutate({ email, password })} busy={signIn.isPending} refusal={signIn.error}>
      <Stack>
        <TextInput
          label="Email"
          type="email"
          size="md"
          autoComplete="username"
          required
          withAsterisk={false}
          autoFocus={!knownEmail}
          readOnly={!!knownEmail}
          value={email}
          error={errors.fields['/email']}
          onChange={(event) => setEmail(event.currentTarget.value)}
        />
        <PasswordInput
          label="Password"
          size="md"
          autoComplete="current-password"
          required
          withAsterisk={false}
          data-autofocus
          value={password}
          error={errors.fields['/password']}
          onChange={(event) => setPassword(event.currentTarget.value)}
        />
        {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
        <Button type="submit" size="md" mt={4} loading={signIn.isPending}>
          Sign in
        </Button>
      </Stack>
    </Form>
  )
}
