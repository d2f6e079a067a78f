import { Checkbox, Fieldset, Group, NativeSelect, SimpleGrid, TextInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { type FormErrors, formErrors } from '@/api/errors'
import { useSave } from '@/features/changes/useSave'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { RowButton } from '@/ui/RowButton'

import { AddButton } from './AddButton'
import { fieldsOf, pointersTo } from './fields'
import { nameOf } from './monitors'
import { monitorsQuery, type Origin, POOL, type Pool, type PoolDraft, POOLS, usePoolOwner } from './queries'
import { useRows } from './useRows'

export const originPolicies = {
  random: 'At random, by weight',
  hash: 'By the visitor’s address',
  least_outstanding_requests: 'To the least busy',
}

const blankOrigin: Origin = { name: '', address: '', port: 0, weight: 1, enabled: true, header: {}, disabled_at: null }

const blank: PoolDraft = {
  name: '',
  description: '',
  enabled: true,
  origins: [blankOrigin],
  minimum_origins: 1,
  origin_steering: { policy: 'random' },
  monitor: null,
  notification_email: '',
}

interface Props {
  /** Without one, a pool is added. */
  pool?: Pool
  onClose: () => void
}

export function PoolDialog({ pool, onClose }: Props) {
  const owner = usePoolOwner()
  const monitors = useQuery(monitorsQuery(owner.id)).data ?? []
  const [draft, setDraft] = useState<PoolDraft>(pool ?? blank)
  const origins = useRows(draft.origins)
  const body = { ...draft, origins: origins.values }
  const path = { account_id: owner.id }
  const save = useSave({
    organization: owner,
    send: () => {
      if (!pool) return answer(api.POST(POOLS, { params: { path }, body }))
      const params = { path: { ...path, pool_id: pool.id } }
      return answer(api.PUT(POOL, { params, body }))
    },
    summary: ({ name }) => `${pool ? 'Changed' : 'Added'} the pool ${name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, [
    ...pointersTo('', 'name', 'description', 'minimum_origins', 'monitor', 'notification_email'),
    ...origins.rows.flatMap((_, index) => pointersTo(`/origins/${index}`, ...Object.keys(blankOrigin))),
  ])
  const field = fieldsOf(draft, setDraft, errors)
  const steering = fieldsOf(draft.origin_steering, (origin_steering) => setDraft({ ...draft, origin_steering }), errors)
  return (
    <FormDialog
      size="xl"
      title={pool ? 'Edit a pool' : 'Add a pool'}
      action={pool ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput data-autofocus label="Name" placeholder="web-europe" {...field.text('name')} />
        <TextInput label="Description" placeholder="Optional" {...field.text('description')} />
      </SimpleGrid>
      {origins.rows.map(({ key, value }, index) => (
        <OriginFields
          key={key}
          index={index}
          origin={value}
          errors={errors}
          onChange={(origin) => origins.set(index, origin)}
          onRemove={origins.rows.length > 1 ? () => origins.remove(index) : undefined}
        />
      ))}
      <AddButton onClick={() => origins.add(blankOrigin)}>Another origin</AddButton>
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <NativeSelect
          label="Monitor"
          data={[{ value: '', label: 'None' }, ...monitors.map((one) => ({ value: one.id, label: nameOf(one) }))]}
          value={draft.monitor ?? ''}
          error={errors.fields['/monitor']}
          onChange={(event) => setDraft({ ...draft, monitor: event.currentTarget.value || null })}
        />
        <NativeSelect label="Requests go" {...steering.choice('policy', originPolicies)} />
        <TextInput label="Healthy origins needed" {...field.number('minimum_origins')} />
      </SimpleGrid>
      <TextInput
        label="Mail about its health to"
        placeholder="Members’ addresses, apart by commas"
        {...field.text('notification_email')}
      />
      <Checkbox label="The pool is enabled" {...field.flag('enabled')} />
    </FormDialog>
  )
}

interface OriginProps {
  index: number
  origin: Origin
  errors: FormErrors
  onChange: (origin: Origin) => void
  onRemove?: () => void
}

function OriginFields({ index, origin, errors, onChange, onRemove }: OriginProps) {
  const field = fieldsOf(origin, onChange, errors, `/origins/${index}`)
  const setHost = (host: string) => onChange({ ...origin, header: host ? { Host: [host] } : {} })
  return (
    <Fieldset legend={`Origin ${index + 1}`} p="sm" pt={4}>
      <Group align="flex-start" gap="xs">
        <TextInput label="Address" flex="3 1 11rem" placeholder="IP address or host name" {...field.text('address')} />
        <TextInput label="Port" flex="1 1 5.5rem" {...field.number('port', '80, 443')} />
        <TextInput label="Weight" flex="1 1 4.5rem" max={1} {...field.number('weight')} />
        <TextInput label="Name" flex="2 1 7rem" placeholder="Optional" {...field.text('name')} />
        <TextInput
          {...verbatim}
          label="Host header"
          flex="2 1 8rem"
          placeholder="The visitor’s"
          value={origin.header.Host?.[0] ?? ''}
          error={errors.fields[`/origins/${index}/header`]}
          onChange={(event) => setHost(event.currentTarget.value.trim())}
        />
      </Group>
      <Group justify="space-between" mt="xs">
        <Checkbox label="Enabled" {...field.flag('enabled')} />
        {onRemove && <RowButton verb="Remove" subject={`origin ${index + 1}`} onClick={onRemove} />}
      </Group>
    </Fieldset>
  )
}
