import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Bell, BellOff, Plus } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Empty } from '@/ui/Empty'
import { count, some } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

import { PolicyDialog } from './PolicyDialog'
import { kindsQuery, POLICIES, policiesQuery, POLICY, type Policy, webhooksQuery } from './queries'
import { TestButton } from './TestButton'

const help = (
  <>
    <p>Mail goes only to members, and only about what their roles let them read. For anyone else, use a webhook.</p>
    <p>Members who may edit SSL/TLS are warned of expiring certificates without a policy, and never twice.</p>
  </>
)

const example = {
  name: 'Origins',
  alert_type: 'real_origin_monitoring',
  mechanisms: { email: [{ id: 'you@example.com' }] },
}

export function Policies() {
  const organization = useOrganization()
  const policies = useQuery(policiesQuery(organization.id))
  const [open, setOpen] = useState<{ policy?: Policy }>()
  const path = POLICIES.replace('{account_id}', organization.id)
  return (
    <Module
      title="Alert policies"
      description="What to watch for, and whom to tell."
      control={
        may(organization, 'notifications:edit') ? (
          <Button leftSection={<Plus size={16} />} onClick={() => setOpen({})}>
            Add a policy
          </Button>
        ) : (
          <Locked>Your roles do not let you change alerts.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List policies', path },
        { title: 'Add one', method: 'POST', path, json: example },
      ]}
    >
      <Loaded query={policies} what="the policies">
        {(loaded) =>
          loaded.length === 0 ? (
            <Empty icon={Bell} title="No policies yet">
              Add one to hear of an origin that is down, or of an attack, before your visitors tell you.
            </Empty>
          ) : (
            <Rows label="Policies">
              {loaded.map((policy) => (
                <PolicyRow key={policy.id} policy={policy} onEdit={() => setOpen({ policy })} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {open && <PolicyDialog {...open} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function PolicyRow({ policy, onEdit }: { policy: Policy; onEdit: () => void }) {
  const organization = useOrganization()
  const kind = useQuery(kindsQuery(organization.id)).data?.find(({ type }) => type === policy.alert_type)
  const webhooks = useQuery(webhooksQuery(organization.id)).data
  const params = { path: { account_id: organization.id, policy_id: policy.id } }
  const destinations = [
    ...policy.mechanisms.email.map(({ id }) => id),
    ...policy.mechanisms.webhooks.map(({ id }) => webhooks?.find((one) => one.id === id)?.name ?? 'a webhook'),
  ]
  const noun = kind?.filter === 'pool_id' ? 'pool' : 'site'
  const only = Object.values(policy.filters).flat()
  const details = [
    kind?.display_name !== policy.name && kind?.display_name,
    only.length > 0 ? count(only.length, noun) : `All ${noun}s`,
    destinations.length > 0 && `To ${some(destinations)}`,
  ]
  return (
    <Row
      icon={policy.enabled ? <Bell size={17} /> : <BellOff size={17} />}
      title={policy.name}
      detail={details.filter(Boolean).join(' · ')}
      aside={
        <Group gap="xs">
          {!policy.enabled && <Status tone="neutral" label="Off" />}
          {policy.enabled && destinations.length === 0 && <Status tone="warning" label="Tells nobody" />}
          {may(organization, 'notifications:edit') && (
            <>
              <TestButton subject={policy.name} send={() => answer(api.POST(`${POLICY}/test`, { params }))} />
              <RowButton verb="Edit" subject={policy.name} onClick={onEdit} />
              <ConfirmedButton
                organization={organization}
                verb="Delete"
                subject={policy.name}
                send={() => answer(api.DELETE(POLICY, { params }))}
              >
                Its destinations will hear no more, not even that an ongoing incident is over.
              </ConfirmedButton>
            </>
          )}
        </Group>
      }
    />
  )
}
