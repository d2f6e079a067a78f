import { Button, Group, TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Boxes, Plus } from 'lucide-react'
import { useState } from 'react'

import { api, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { formErrors } from '@/api/errors'
import { useWrite } from '@/features/organizations/useWrite'
import { some } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { NoRows, Row, Rows } from '@/ui/Rows'

import { addressesIn } from './addresses'
import { type EdgeGroup, groupsQuery } from './queries'

const help = (
  <p>
    A group’s public addresses, such as anycast ones or a balancer’s, stand in for its edges’ own in proxied answers,
    until all of those are dead or drained. Put an edge in a group on its own page. Only an empty group can be deleted.
  </p>
)

const calls: ApiCall[] = [
  { title: 'List groups', path: '/operator/edge_groups' },
  {
    title: 'Create a group',
    method: 'POST',
    path: '/operator/edge_groups',
    json: { name: 'europe', public_addresses: ['198.51.100.1'] },
  },
]

const pathOf = ({ id }: EdgeGroup) => ({ path: { group_id: id } })

export function Groups() {
  const groups = useQuery(groupsQuery)
  const [editing, setEditing] = useState<{ group?: EdgeGroup }>()
  const create = (
    <Button variant="default" leftSection={<Plus size={16} />} onClick={() => setEditing({})}>
      Create a group
    </Button>
  )
  return (
    <Module title="Groups" description="Edges that share public addresses." control={create} help={help} api={calls}>
      <Loaded query={groups} what="groups" rows={1}>
        {(all) =>
          all.length === 0 ? (
            <NoRows>There are none, so each edge is answered with its own addresses.</NoRows>
          ) : (
            <Rows label="groups">
              {all.map((group) => (
                <GroupRow key={group.id} group={group} onEdit={() => setEditing({ group })} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {editing && <GroupDialog {...editing} onClose={() => setEditing(undefined)} />}
    </Module>
  )
}

function GroupRow({ group, onEdit }: { group: EdgeGroup; onEdit: () => void }) {
  const remove = useWrite({
    send: () => result(api.DELETE('/operator/edge_groups/{group_id}', { params: pathOf(group) })),
    summary: () => `Deleted ${group.name}`,
    failure: 'Could not delete the group',
  })
  const members = some(group.edges.map(({ name }) => name)) || 'No edges'
  return (
    <Row
      icon={<Boxes size={17} />}
      title={group.name}
      detail={`${some(group.public_addresses) || 'No addresses of its own'} · ${members}`}
      aside={
        <Group gap="xs">
          <RowButton verb="Edit" subject={group.name} onClick={onEdit} />
          {group.edges.length === 0 && (
            <RowButton
              isDestructive
              verb="Delete"
              subject={group.name}
              loading={remove.isPending}
              onClick={() => remove.mutate()}
            />
          )}
        </Group>
      }
    />
  )
}

function GroupDialog({ group, onClose }: { group?: EdgeGroup; onClose: () => void }) {
  const [name, setName] = useInputState(group?.name ?? '')
  const [addresses, setAddresses] = useInputState(group?.public_addresses.join(', ') ?? '')
  const body = { name, public_addresses: addressesIn(addresses) }
  const save = useWrite({
    send: () =>
      result(
        group
          ? api.PUT('/operator/edge_groups/{group_id}', { params: pathOf(group), body })
          : api.POST('/operator/edge_groups', { body }),
      ),
    summary: () => `Saved ${name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/name', '/public_addresses'])
  return (
    <FormDialog
      title={group ? `Edit ${group.name}` : 'Create a group'}
      action="Save"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        required
        withAsterisk={false}
        data-autofocus
        label="Name"
        value={name}
        error={errors.fields['/name']}
        onChange={setName}
      />
      <TextInput
        {...verbatim}
        label="Public addresses"
        description="Separated by commas. Without any, its edges are answered with their own."
        value={addresses}
        error={errors.fields['/public_addresses']}
        onChange={setAddresses}
      />
    </FormDialog>
  )
}
