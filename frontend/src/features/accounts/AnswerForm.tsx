import { Button, Stack, Text } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Fingerprint } from 'lucide-react'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { IdentityAnswer, Session } from '@/api/types'
import { Form } from '@/ui/Form'
import { Notice } from '@/ui/Notice'

import { PasswordField, RecoveryCodeField, TotpField } from './fields'
import { signChallenge } from './webauthn'

type Method = IdentityAnswer['method']

const ways = {
  security_key: { offer: 'Use a security key', Field: null },
  totp: { offer: 'Use your authenticator app', Field: TotpField },
  recovery_code: { offer: 'Use a recovery code', Field: RecoveryCodeField },
  password: { offer: 'Use your password', Field: PasswordField },
}

const isAsked = (method: string): method is Method => method in ways

interface Props {
  path: '/session/second_factor' | '/session/proof'
  /** Best first. Those that take no form, such as single sign-on, are left to the caller. */
  methods: string[]
  onAnswered: (session: Session) => void
}

/** Asks for a key, a code or the password: to finish a sign-in, or as proof. */
export function AnswerForm({ path, methods, onAnswered }: Props) {
  const offered = methods.filter(isAsked)
  const [method, setMethod] = useState(offered[0])
  if (!method) return null
  const others = offered.filter((other) => other !== method)
  return (
    <Stack gap="xs">
      <OneAnswer key={method} path={path} method={method} onAnswered={onAnswered} />
      {others.map((other) => (
        <Button key={other} variant="default" onClick={() => setMethod(other)}>
          {ways[other].offer}
        </Button>
      ))}
    </Stack>
  )
}

function OneAnswer({ path, method, onAnswered }: Omit<Props, 'methods'> & { method: Method }) {
  const [text, setText] = useInputState('')
  const { Field, offer } = ways[method]
  const name = method === 'password' ? 'password' : 'code'
  const send = useMutation({
    mutationFn: async () => {
      const shown = Field ? { [name]: text } : { credential: await signChallenge(`${path}/challenge`) }
      return result(api.POST(path, { body: { method, ...shown } }))
    },
    onSuccess: onAnswered,
  })
  const errors = formErrors(send.error, [`/${name}`])
  const focused = { autoFocus: true, 'data-autofocus': true }
  return (
    <Form onSubmit={() => send.mutate()} busy={send.isPending} refusal={send.error}>
      <Stack>
        {Field ? (
          <Field {...focused} value={text} onChange={setText} error={errors.fields[`/${name}`]} />
        ) : (
          <Text size="sm">Have your key or passkey at hand. Your browser will ask for it.</Text>
        )}
        {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
        {Field ? (
          <Button type="submit" size="md" loading={send.isPending}>
            Continue
          </Button>
        ) : (
          <Button {...focused} type="submit" size="md" leftSection={<Fingerprint size={18} />} loading={send.isPending}>
            {offer}
          </Button>
        )}
      </Stack>
    </Form>
  )
}
