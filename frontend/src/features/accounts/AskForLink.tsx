import { Button, Stack } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { Form } from '@/ui/Form'
import { Notice } from '@/ui/Notice'

import { EmailField } from './fields'

interface Props {
  path: '/sign_up/link' | '/password_reset/link'
  /** What to expect, once it is asked for. */
  sent: (email: string) => ReactNode
}

export function AskForLink({ path, sent }: Props) {
  const [email, setEmail] = useInputState('')
  const ask = useMutation({ mutationFn: () => result(api.POST(path, { body: { email } })) })
  const errors = formErrors(ask.error, ['/email'])
  if (ask.data) {
    return (
      <Notice tone="good" title="Check your mail">
        {sent(ask.data.email)}
      </Notice>
    )
  }
  return (
    <Form onSubmit={() => ask.mutate()} busy={ask.isPending} refusal={ask.error}>
      <Stack>
        <EmailField autoFocus value={email} error={errors.fields['/email']} onChange={setEmail} />
        {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
        <Button type="submit" size="md" mt={4} loading={ask.isPending}>
          Mail me a link
        </Button>
      </Stack>
    </Form>
  )
}
