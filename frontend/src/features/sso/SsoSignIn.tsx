import { Button, Stack, TextInput } from '@mantine/core'
import { useInputState, useLocalStorage } from '@mantine/hooks'
import { Link, useSearch } from '@tanstack/react-router'
import { Building2 } from 'lucide-react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { Doorway } from '@/features/accounts/Doorway'
import { returnPath } from '@/features/accounts/returnPath'
import { ButtonLink } from '@/ui/ButtonLink'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { Notice } from '@/ui/Notice'

import { thisPage, useDeparture } from './queries'

const large = { variant: 'default', size: 'md', leftSection: <Building2 size={18} /> }

/** Among the ways to sign in. */
export function SsoSignIn({ next }: { next?: string }) {
  return (
    <ButtonLink {...large} to="/sso" search={{ next }}>
      Use single sign-on
    </ButtonLink>
  )
}

/** Among the ways to confirm, before a sensitive act, that it is still the user. */
export function SsoProof() {
  const depart = useDeparture(() => result(api.POST('/session/sso/proof', { body: { next: thisPage() } })))
  return (
    <Stack gap="xs" fz="sm">
      <Button {...large} loading={depart.isPending} onClick={() => depart.mutate()}>
        Confirm by single sign-on
      </Button>
      You will come back to this page, and can then repeat the change.
      {depart.error && <Notice tone="bad">{depart.error.message}</Notice>}
    </Stack>
  )
}

/** It waits for a click even when the link names the organization, or the link would lead wherever a tenant likes. */
export function SsoSignInPage() {
  const { name: linked, next } = useSearch({ from: '/sso' })
  const [last, remember] = useLocalStorage({ key: 'sso name', defaultValue: '', getInitialValueInEffect: false })
  const [name, setName] = useInputState(linked ?? last)
  const depart = useDeparture(async () => {
    const departure = await result(api.POST('/session/sso', { body: { name, next: returnPath(next) } }))
    remember(name)
    return departure
  })
  const errors = formErrors(depart.error, ['/name'])
  const footer = (
    <Link to="/sign-in" search={{ next }}>
      Sign in another way
    </Link>
  )
  return (
    <Doorway title="Single sign-on" description="Sign in through your organization’s provider." footer={footer}>
      <Form onSubmit={() => depart.mutate()} busy={depart.isPending} refusal={depart.error}>
        <Stack>
          <TextInput
            {...verbatim}
            autoFocus
            required
            withAsterisk={false}
            size="md"
            label="Sign-in name"
            description="Your organization’s administrator has chosen it."
            value={name}
            error={errors.fields['/name']}
            onChange={setName}
          />
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
          <Button type="submit" size="md" loading={depart.isPending}>
            Continue
          </Button>
        </Stack>
      </Form>
    </Doorway>
  )
}
