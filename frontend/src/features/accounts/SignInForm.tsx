import { Button, Divider, Stack, Text } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Fingerprint } from 'lucide-react'
import { type ReactNode, useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Session } from '@/api/types'
import { Form } from '@/ui/Form'
import { Notice } from '@/ui/Notice'

import { AnswerForm } from './AnswerForm'
import { EmailField, PasswordField } from './fields'
import { signOut, useEnter, useSession } from './session'
import { signChallenge } from './webauthn'

interface Props {
  /** Then only the password is asked for. */
  knownEmail?: string
  /** More ways to sign in. */
  children?: ReactNode
}

/** Every step of a sign-in. It carries on with one that single sign-on, or a reload, left half finished. */
export function SignInForm({ knownEmail, children }: Props) {
  const [pending, setPending] = useState(useSession().pending)
  const enter = useEnter()
  const abandon = useMutation({ mutationFn: signOut, onSettled: () => setPending(null) })
  const advance = (session: Session) => (session.pending ? setPending(session.pending) : enter(session))
  if (!pending) {
    return (
      <FirstStep knownEmail={knownEmail} onPassed={advance}>
        {children}
      </FirstStep>
    )
  }
  return (
    <Stack>
      <Text size="sm">
        One more step for <strong>{pending.email}</strong>.
      </Text>
      <AnswerForm path="/session/second_factor" methods={pending.methods} onAnswered={advance} />
      <Button variant="subtle" onClick={() => abandon.mutate()}>
        Start again
      </Button>
    </Stack>
  )
}

function FirstStep({ knownEmail, onPassed, children }: Props & { onPassed: (session: Session) => void }) {
  const [email, setEmail] = useInputState(knownEmail ?? '')
  const [password, setPassword] = useInputState('')
  const signIn = useMutation({
    mutationFn: async (way: 'password' | 'passkey') => {
      if (way === 'password') return result(api.POST('/session', { body: { email, password } }))
      const credential = await signChallenge('/session/passkey/challenge')
      return result(api.POST('/session/passkey', { body: { credential } }))
    },
    onSuccess: onPassed,
  })
  const underWay = signIn.isPending && signIn.variables
  const errors = formErrors(signIn.error, ['/email', '/password'])
  return (
    <Stack>
      <Form onSubmit={() => signIn.mutate('password')} busy={underWay === 'password'} refusal={signIn.error}>
        <Stack>
          <EmailField
            autoFocus={!knownEmail}
            readOnly={!!knownEmail}
            value={email}
            error={errors.fields['/email']}
            onChange={setEmail}
          />
          <PasswordField data-autofocus value={password} error={errors.fields['/password']} onChange={setPassword} />
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
          <Button type="submit" size="md" mt={4} loading={underWay === 'password'}>
            Sign in
          </Button>
        </Stack>
      </Form>
      <Divider label="or" />
      <Stack gap="xs">
        <Button
          variant="default"
          size="md"
          leftSection={<Fingerprint size={18} />}
          loading={underWay === 'passkey'}
          onClick={() => signIn.mutate('passkey')}
        >
          Use a passkey
        </Button>
        {children}
      </Stack>
    </Stack>
  )
}
