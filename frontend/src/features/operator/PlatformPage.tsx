import { Button, Group, Radio, Stack } from '@mantine/core'
import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { Server } from 'lucide-react'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { useWrite } from '@/features/organizations/useWrite'
import { Expiry } from '@/features/tls/Expiry'
import { Empty } from '@/ui/Empty'
import { Form } from '@/ui/Form'
import { count } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { edgesQuery, settingsQuery } from './queries'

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

const edgesHelp = (
  <p>
    An edge that is offline goes on serving what it has, and catches up when it is back. Edges are put in service with{' '}
    <code>selvedge manage add_edge</code>, and taken out with <code>remove_edge</code>. An edge’s certificate renews
    itself while it is connected; one that was away until that expired needs <code>readmit_edge</code>.
  </p>
)

export function PlatformPage() {
  return (
    <>
      <SignUpMode />
      <Edges />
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

function Edges() {
  const { page, turnTo } = useListing()
  const edges = useQuery({ ...edgesQuery({ page }), refetchInterval: 5000 })
  const calls = [{ title: 'List edges', path: '/operator/edges' }]
  return (
    <Module
      title="Edges"
      description="The servers in service, and the workers’ link to each."
      help={edgesHelp}
      api={calls}
    >
      <PagedRows
        query={edges}
        noun="edge"
        row={(edge) => (
          <Row
            icon={<Server size={17} />}
            title={edge.name}
            detail={
              <>
                {edge.public_addresses.join(', ')} · Control at {edge.control_address}
                {edge.certified_until && (
                  <div>
                    Certificate: <Expiry time={edge.certified_until} isRenewed={edge.connected} />
                  </div>
                )}
                {edge.predates_https && <div>It runs a version without HTTPS. Upgrade it.</div>}
                {edge.is_outdated && !edge.predates_https && (
                  <div>Its version lacks features that sites may use. Upgrade it.</div>
                )}
                {!edge.connected && <div>{edge.link_problem}</div>}
                {edge.withheld_removals > 0 && (
                  <div>
                    Removing {count(edge.withheld_removals, 'zone')} waits for{' '}
                    <code>selvedge manage confirm_removals</code>.
                  </div>
                )}
              </>
            }
            aside={<Status tone={edge.connected ? 'good' : 'bad'} label={edge.connected ? 'Connected' : 'Offline'} />}
          />
        )}
        empty={
          <Empty icon={Server} title="No edges yet">
            Nothing is served until you add one, with <code>selvedge manage add_edge</code>.
          </Empty>
        }
        onPage={turnTo}
      />
    </Module>
  )
}
