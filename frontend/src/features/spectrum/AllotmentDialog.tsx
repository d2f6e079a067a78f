import { Select, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { fieldsOf } from '@/features/balancing/fields'
import { useSave } from '@/features/changes/useSave'
import { hostedOrganizationsQuery } from '@/features/operator/queries'
import { FormDialog } from '@/ui/FormDialog'

import { ALLOTMENT, type Allotment, ALLOTMENTS } from './queries'

const TYPING_PAUSE_MS = 200

interface Props {
  /** Without one, ports are allotted. */
  allotment?: Allotment
  onClose: () => void
}

export function AllotmentDialog({ allotment, onClose }: Props) {
  const { ports = '', udp_reply_factor = 10, comment = '' } = allotment ?? {}
  const [body, setBody] = useState({ ports, udp_reply_factor, comment })
  const [accountId, setAccountId] = useState<string>()
  const save = useSave({
    platform: true,
    send: () =>
      answer(
        allotment
          ? api.PATCH(ALLOTMENT, { params: { path: { allotment_id: allotment.id } }, body })
          : api.POST(ALLOTMENTS, { body: { ...body, account: { id: accountId ?? '' } } }),
      ),
    summary: (saved) => `Allotted ${saved.ports} to ${saved.account.name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/account', '/ports', '/udp_reply_factor', '/comment'])
  const { text, number } = fieldsOf(body, setBody, errors)
  return (
    <FormDialog
      title={allotment ? `Edit ports of ${allotment.account.name}` : 'Allot ports'}
      action={allotment ? 'Save' : 'Allot'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {!allotment && (
        <OrganizationField error={errors.fields['/account'] && 'Choose an organization.'} onChange={setAccountId} />
      )}
      <TextInput {...text('ports')} label="Ports" description="Such as 2222 or 2000-2099, for TCP and UDP alike." />
      <TextInput
        {...number('udp_reply_factor')}
        label="UDP reply factor"
        description="Bytes that a UDP client may get for each that it sends. Whoever forges an address gains as much."
      />
      <TextInput {...text('comment')} label="Comment" description="The organization sees it in its audit log." />
    </FormDialog>
  )
}

function OrganizationField({ error, onChange }: { error?: string; onChange: (id?: string) => void }) {
  const [typed, setTyped] = useState('')
  const [search] = useDebouncedValue(typed, TYPING_PAUSE_MS)
  const found = useQuery(hostedOrganizationsQuery({ search: search || undefined })).data?.result ?? []
  return (
    <Select
      data-autofocus
      searchable
      label="Organization"
      nothingFoundMessage="No organization matches."
      data={found.map(({ id, name }) => ({ value: id, label: name }))}
      renderOption={({ option }) => `${option.label} (${option.value.slice(0, 8)})`}
      error={error}
      searchValue={typed}
      onSearchChange={setTyped}
      onChange={(id) => onChange(id ?? undefined)}
    />
  )
}
