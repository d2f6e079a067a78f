import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { KeySquare } from 'lucide-react'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { useUser } from '@/features/organizations/queries'
import { day } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'

import { keyQuery } from './queries'
import { Revoke, Roll, SecretDialog, useTokenWrite } from './Secret'
import { LastUse } from './TokenRow'

const NAME = 'your API key'
const issue = () => result(api.PUT('/user/api_key'))
const revoke = () => result(api.DELETE('/user/api_key'))

const help = (
  <p>
    Send it as <code>X-Auth-Key</code>, with your email address as <code>X-Auth-Email</code>. It can do all that you
    can, except change how you sign in. It can be made, rolled and revoked only here, in a browser.
  </p>
)

export function OwnKey() {
  const { email } = useUser()
  const state = useQuery(keyQuery)
  const [dialog, open] = useState<'create' | 'roll' | 'revoke'>()
  const close = () => open(undefined)
  return (
    <Module
      title="Your API key"
      description="For older tools that cannot use a token. It has all of your access, so prefer a token."
      control={
        state.data?.key === null && (
          <Button variant="default" onClick={() => open('create')}>
            Create a key
          </Button>
        )
      }
      help={help}
      api={[
        { title: 'See when it was made or rolled', path: '/user/audit_logs', query: { 'resource.type': 'api_key' } },
      ]}
    >
      <Loaded query={state} what="the key" rows={1}>
        {({ key }) =>
          key && (
            <Rows label="API key">
              <Row
                icon={<KeySquare size={17} />}
                title={email}
                detail={
                  <>
                    <LastUse time={key.last_used_on} /> · issued {day(new Date(key.issued_on))}
                  </>
                }
                aside={
                  <Group gap="xs">
                    <Button size="xs" variant="default" aria-label={`Roll ${NAME}`} onClick={() => open('roll')}>
                      Roll
                    </Button>
                    <Button
                      size="xs"
                      variant="default"
                      c="var(--bad)"
                      aria-label={`Revoke ${NAME}`}
                      onClick={() => open('revoke')}
                    >
                      Revoke
                    </Button>
                  </Group>
                }
              />
            </Rows>
          )
        }
      </Loaded>
      {dialog === 'create' && <Create email={email} onClose={close} />}
      {dialog === 'roll' && <Roll name={NAME} email={email} send={issue} onClose={close} />}
      {dialog === 'revoke' && <Revoke name={NAME} noun="key" send={revoke} onClose={close} />}
    </Module>
  )
}

function Create({ email, onClose }: { email: string; onClose: () => void }) {
  const create = useTokenWrite(issue)
  return create.data ? (
    <SecretDialog title={`Created ${NAME}`} secret={create.data} email={email} onClose={onClose} />
  ) : (
    <FormDialog
      title={`Create ${NAME}?`}
      action="Create key"
      save={create}
      problem={create.error?.message}
      onSubmit={() => create.mutate()}
      onClose={onClose}
    >
      Whoever holds it can do all that you can, in every organization that lets you use the API. It does not expire.
    </FormDialog>
  )
}
