import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import type { Factors } from '@/api/types'
import { useUser } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { ButtonLink } from '@/ui/ButtonLink'
import { Notice } from '@/ui/Notice'

import { presentSessionQuery } from '../session'
import { signChallenge } from '../webauthn'

/** What stands between the user and their organizations, and the way on once it no longer does. */
export function Requirements({ factors }: { factors: Factors }) {
  const { organizations } = useUser()
  const shown = useQuery(presentSessionQuery).data?.factor
  const [barredAtFirst] = useState(() => organizations.filter(({ barred }) => barred).map(({ id }) => id))
  const concerned = organizations.filter(({ id, barred }) => barred !== null || barredAtFirst.includes(id))
  return (
    <>
      {concerned.map(({ id, name, barred }) =>
        barred ? (
          <Notice key={id} tone="warning" title={`${name} needs a stronger sign-in`}>
            {barred.message}
          </Notice>
        ) : (
          <Notice
            key={id}
            tone="good"
            action={
              <ButtonLink to="/" search={{ organization: id }} size="xs">
                Go to its sites
              </ButtonLink>
            }
          >
            Your sign-in now meets what {name} requires.
          </Notice>
        ),
      )}
      {shown === 'code' && factors.security_keys.length > 0 && <StepUp />}
    </>
  )
}

function StepUp() {
  const stepUp = useWrite({
    send: async () => {
      const credential = await signChallenge('/session/proof/challenge')
      return result(api.POST('/session/proof', { body: { method: 'security_key', credential } }))
    },
    summary: () => 'You are now signed in with your security key',
    failure: 'Could not use your key',
  })
  const action = (
    <Button size="xs" loading={stepUp.isPending} onClick={() => stepUp.mutate()}>
      Use your key now
    </Button>
  )
  return (
    <Notice tone="info" action={action}>
      You signed in with a code. Organizations that require a security key open once you have used yours.
    </Notice>
  )
}
