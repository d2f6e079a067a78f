import { Button, Group, Text, TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { Module, ModuleBody } from '@/ui/Module'

import { addressesIn } from './addresses'
import { GroupChoice } from './GroupChoice'
import { type Edge, edgePath } from './queries'

const ROUTING = '/operator/edges/{edge_id}/routing'

const help = (
  <p>
    Drain an edge before you work on it. It leaves proxied answers, which resolvers keep for a minute, and fails its
    health endpoint, so that anycast routers withdraw it. It still serves whoever comes, and takes changes.
  </p>
)

export function Routing({ edge }: { edge: Edge }) {
  const [open, setOpen] = useState<'edit' | 'drain'>()
  const close = () => setOpen(undefined)
  const body = { drained: !edge.drained }
  const toggle = useWrite({
    send: () => result(api.PATCH(ROUTING, { params: edgePath(edge.id), body })),
    summary: ({ drained }) => `${drained ? 'Drained' : 'Resumed'} ${edge.name}`,
    onSaved: close,
    failure: edge.drained ? 'Could not resume the edge' : undefined,
  })
  const verb = edge.drained ? 'Resume' : 'Drain'
  return (
    <Module
      title="Routing"
      description={edge.drained ? 'It is drained: no visitor is led here.' : 'How visitors are led to this edge.'}
      control={
        <Group gap="xs">
          <Button variant="default" onClick={() => setOpen('edit')}>
            Edit
          </Button>
          <Button
            variant={edge.drained ? 'filled' : 'default'}
            loading={toggle.isPending}
            onClick={() => (edge.drained ? toggle.mutate() : setOpen('drain'))}
          >
            {verb}
          </Button>
        </Group>
      }
      help={help}
      api={[{ title: verb, method: 'PATCH', path: `/operator/edges/${edge.id}/routing`, json: body }]}
    >
      <ModuleBody>
        <Text size="sm" style={{ overflowWrap: 'anywhere' }}>
          {edge.public_addresses.join(', ') || 'No address of its own'} ·{' '}
          {edge.group ? `In the group ${edge.group.name}` : 'In no group'}
          {edge.probe_address && ` · Probed at ${edge.probe_address}`}
        </Text>
      </ModuleBody>
      {open === 'edit' && <RoutingDialog edge={edge} onClose={close} />}
      {open === 'drain' && (
        <Confirm title={`Drain ${edge.name}?`} action="Drain" save={toggle} onClose={close}>
          Within about a minute its visitors go to the other edges. If there are none, it stays in answers.
        </Confirm>
      )}
    </Module>
  )
}

function RoutingDialog({ edge, onClose }: { edge: Edge; onClose: () => void }) {
  const [addresses, setAddresses] = useInputState(edge.public_addresses.join(', '))
  const [probe, setProbe] = useInputState(edge.probe_address)
  const [groupId, setGroupId] = useState(edge.group?.id ?? null)
  const body = { public_addresses: addressesIn(addresses), group_id: groupId, probe_address: probe }
  const save = useWrite({
    send: () => result(api.PATCH(ROUTING, { params: edgePath(edge.id), body })),
    summary: () => `Saved the routing of ${edge.name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/public_addresses', '/probe_address'])
  return (
    <FormDialog
      title={`The routing of ${edge.name}`}
      action="Save"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        data-autofocus
        label="Public addresses"
        description="Separated by commas."
        value={addresses}
        error={errors.fields['/public_addresses']}
        onChange={setAddresses}
      />
      <GroupChoice value={groupId} onChange={setGroupId} />
      <TextInput
        {...verbatim}
        label="Probe address"
        description="ADDRESS:PORT at which other edges check it. Empty for the HTTP port of its public addresses."
        value={probe}
        error={errors.fields['/probe_address']}
        onChange={setProbe}
      />
    </FormDialog>
  )
}
