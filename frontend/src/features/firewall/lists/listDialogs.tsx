import { NativeSelect, Text, TextInput } from '@mantine/core'
import { useNavigate } from '@tanstack/react-router'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { OwnOrganization } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { accountPath } from '@/features/organizations/queries'
import { Confirm } from '@/ui/Confirm'
import { count } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { keysOf } from '@/ui/keys'
import { choiceParam } from '@/ui/search'

import { type Kind, kinds, type RuleList, usageOf } from './kinds'
import { LIST, listPath } from './queries'
import { type Shelf, shelfOf } from './shelves'

export interface ListDialogProps {
  organization: OwnOrganization
  list: RuleList
  onClose: () => void
}

export function NewList({ organization, shelf, onClose }: Omit<ListDialogProps, 'list'> & { shelf: Shelf }) {
  const navigate = useNavigate()
  const [body, setBody] = useState<{ name: string; kind: Kind; description: string }>({
    name: '',
    kind: shelf.kinds[0],
    description: '',
  })
  const save = useSave({
    organization,
    send: () => answer(api.POST('/accounts/{account_id}/rules/lists', { params: accountPath(organization.id), body })),
    summary: ({ name }) => `Created the list ${name}`,
    onSaved: ({ id }) => navigate({ to: shelf.page, params: { accountId: organization.id, listId: id } }),
  })
  const errors = formErrors(save.error, ['/name', '/description'])
  return (
    <FormDialog
      title="Create a list"
      action="Create"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        data-autofocus
        label="Name"
        description={`Lower-case letters, digits and _. It cannot be changed, since rules use it: ${usageOf({ ...body, name: body.name || 'name' })}`}
        value={body.name}
        error={errors.fields['/name']}
        onChange={(event) => setBody({ ...body, name: event.currentTarget.value })}
      />
      {shelf.kinds.length > 1 && (
        <NativeSelect
          label="It holds"
          data={shelf.kinds.map((value) => ({ value, label: kinds[value].label }))}
          value={body.kind}
          onChange={(event) =>
            setBody({ ...body, kind: choiceParam(event.currentTarget.value, keysOf(kinds)) ?? 'ip' })
          }
        />
      )}
      <TextInput
        label="Description"
        description="Optional."
        value={body.description}
        error={errors.fields['/description']}
        onChange={(event) => setBody({ ...body, description: event.currentTarget.value })}
      />
    </FormDialog>
  )
}

export function DescribeList({ organization, list, onClose }: ListDialogProps) {
  const [description, setDescription] = useState(list.description)
  const save = useSave({
    organization,
    send: () => answer(api.PUT(LIST, { params: listPath(organization.id, list.id), body: { description } })),
    summary: () => `Described the list ${list.name}`,
    onSaved: onClose,
  })
  return (
    <FormDialog
      title={`Describe ${list.name}`}
      action="Save"
      save={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Description"
        value={description}
        error={save.error?.message}
        onChange={(event) => setDescription(event.currentTarget.value)}
      />
    </FormDialog>
  )
}

export function DeleteList({ organization, list, onClose }: ListDialogProps) {
  const navigate = useNavigate()
  const save = useSave({
    organization,
    send: () => answer(api.DELETE(LIST, { params: listPath(organization.id, list.id) })),
    summary: () => `Deleted the list ${list.name}`,
    onSaved: () => navigate({ to: shelfOf(list.kind).index, params: { accountId: organization.id }, replace: true }),
  })
  return (
    <Confirm
      title={`Delete ${list.name}?`}
      action="Delete list"
      phrase={list.num_items > 0 ? list.name : undefined}
      save={save}
      onClose={onClose}
    >
      <Text size="sm">It has {count(list.num_items, 'item')}. A list that a rule uses cannot be deleted.</Text>
    </Confirm>
  )
}
