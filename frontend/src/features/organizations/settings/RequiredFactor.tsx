import { Button, Group, Radio, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { may } from '@/api/permissions'
import type { Organization } from '@/api/types'
import { everyMemberQuery } from '@/features/members/queries'
import { Form } from '@/ui/Form'
import { count, list, number } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { factorOf, type Factor, meets, requiredFactor } from '../factors'
import { useUser } from '../queries'
import { useSettings } from './useSettings'

const NAMED = 5

const choices: { factor: Factor; label: string; description: string }[] = [
  { factor: 'password', label: 'Nothing more', description: 'Each member decides how to protect their sign-in.' },
  { factor: 'code', label: 'A second factor', description: 'An authenticator app, a security key or a passkey.' },
  { factor: 'key', label: 'A security key', description: 'Or a passkey. Unlike a code, neither can be phished.' },
]

const help = (
  <p>
    A member who lacks the factor can still sign in and add one, but is barred from this organization until then, and so
    are their API tokens. Nobody is removed. You must have signed in with the factor yourself before you can require it.
  </p>
)

export function RequiredFactor({ organization }: { organization: Organization }) {
  const saved = requiredFactor(organization)
  const own = factorOf(useUser())
  const [chosen, choose] = useState<Factor>()
  const factor = chosen ?? saved
  const settings = { enforce_twofactor: factor !== 'password', enforce_security_key: factor === 'key' }
  const { save, calls, mayEdit } = useSettings(organization, { settings }, 'Saved the sign-in requirement')
  return (
    <Module title="Sign-in requirement" description="What members need beyond a password." help={help} api={calls}>
      <Form onSubmit={() => save.mutate(undefined, { onSuccess: () => choose(undefined) })} busy={save.isPending}>
        <ModuleBody>
          <Stack role="radiogroup" aria-label="Required factor" gap="sm">
            {choices.map((choice) => {
              const locksOut = mayEdit && !meets(own, choice.factor) && !meets(saved, choice.factor)
              return (
                <Radio
                  key={choice.factor}
                  name="factor"
                  label={choice.label}
                  description={`${choice.description}${locksOut ? ' Add one to your own profile first.' : ''}`}
                  disabled={!mayEdit || locksOut}
                  checked={choice.factor === factor}
                  onChange={() => choose(choice.factor)}
                />
              )
            })}
          </Stack>
          {factor !== 'password' && may(organization, 'member:read') && (
            <WhoLacks organization={organization} factor={factor} isSaved={factor === saved} />
          )}
          {save.error && <Notice tone="bad">{save.error.message}</Notice>}
          {mayEdit && (
            <Group>
              <Button type="submit" loading={save.isPending} disabled={factor === saved}>
                Save requirement
              </Button>
            </Group>
          )}
        </ModuleBody>
      </Form>
    </Module>
  )
}

function WhoLacks({ organization, factor, isSaved }: { organization: Organization; factor: Factor; isSaved: boolean }) {
  const { data: members, error } = useQuery(everyMemberQuery(organization.id))
  if (!members) return <Notice tone={error ? 'bad' : 'neutral'}>{error?.message ?? 'Checking the members…'}</Notice>
  const lacking = members.filter(({ user }) => !meets(factorOf(user), factor)).map(({ email }) => email)
  if (lacking.length === 0) return <Notice tone="good">Every member has one.</Notice>
  const others = lacking.length > NAMED ? [`${number(lacking.length - NAMED)} more`] : []
  const verb = lacking.length === 1 ? 'is' : 'are'
  return (
    <Notice
      tone="warning"
      title={`${number(lacking.length)} of ${count(members.length, 'member')} ${isSaved ? verb : 'would be'} barred`}
    >
      {list([...lacking.slice(0, NAMED), ...others])} must add one to get back in.
    </Notice>
  )
}
