import { Button, Group, Radio, Stack } from '@mantine/core'
import { useSuspenseQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { useWrite } from '@/features/organizations/useWrite'
import { DefaultQuotas } from '@/features/quotas/OperatorQuotas'
import { Form } from '@/ui/Form'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { settingsQuery } from './queries'

const modes = [
  { value: 'open', label: 'Open', description: 'Anyone with a mailbox can sign up and create an organization.' },
  { value: 'invitation', label: 'By invitation', description: 'Only those whom you or an organization invite.' },
  { value: 'closed', label: 'Closed', description: 'Only the owners whom you invite.' },
] as const

const signUpHelp = (
  <p>
    This decides who can get a new account, also through single sign-on. Those who have one can always sign in, and be
    invited to more organizations.
  </p>
)

export function PlatformPage() {
  return (
    <>
      <SignUpMode />
      <DefaultQuotas />
    </>
  )
}

function SignUpMode() {
  const saved = useSuspenseQuery(settingsQuery).data.sign_up
  const [chosen, choose] = useState<typeof saved>()
  const body = { sign_up: chosen ?? saved }
  const save = useWrite({
    send: () => result(api.PUT('/operator/settings', { body })),
    summary: () => 'Saved who can sign up',
  })
  return (
    <Module
      title="Sign-up"
      description="Who can get an account."
      help={signUpHelp}
      api={[{ title: 'Set who can sign up', method: 'PUT', path: '/operator/settings', json: body }]}
    >
      <Form onSubmit={() => save.mutate()} busy={save.isPending}>
        <ModuleBody>
          <Stack role="radiogroup" aria-label="Who can sign up" gap="sm">
            {modes.map((mode) => (
              <Radio
                key={mode.value}
                {...mode}
                name="sign-up"
                checked={mode.value === body.sign_up}
                onChange={() => choose(mode.value)}
              />
            ))}
          </Stack>
          {save.error && <Notice tone="bad">{save.error.message}</Notice>}
          <Group>
            <Button type="submit" loading={save.isPending} disabled={body.sign_up === saved}>
              Save
            </Button>
          </Group>
        </ModuleBody>
      </Form>
    </Module>
  )
}
