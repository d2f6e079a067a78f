import { Checkbox, NativeSelect, SimpleGrid, Textarea, TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useSave } from '@/features/changes/useSave'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { fieldsOf, pointersTo } from './fields'
import { headerText, nameOf, readHeaders } from './monitors'
import { MONITOR, type Monitor, type MonitorDraft, MONITORS, usePoolOwner } from './queries'

const blank: MonitorDraft = {
  description: '',
  type: 'http',
  port: 0,
  interval: 15,
  timeout: 5,
  retries: 2,
  consecutive_up: 1,
  consecutive_down: 1,
  method: 'GET',
  path: '/',
  header: {},
  expected_codes: '2xx',
  expected_body: '',
  allow_insecure: false,
  probe_zone: '',
}

const types = { http: 'HTTP', https: 'HTTPS', tcp: 'TCP: only connect' }
const methods = { GET: 'GET', HEAD: 'HEAD' }

/** Without what its type's form does not show. */
function bodyOf(draft: MonitorDraft): MonitorDraft {
  if (draft.type === 'tcp') return { ...draft, path: '/', header: {}, expected_codes: '', expected_body: '' }
  return draft.type === 'http' ? { ...draft, allow_insecure: false, probe_zone: '' } : draft
}

interface Props {
  /** Without one, a monitor is added. */
  monitor?: Monitor
  onClose: () => void
}

export function MonitorDialog({ monitor, onClose }: Props) {
  const owner = usePoolOwner()
  const [draft, setDraft] = useState<MonitorDraft>(monitor ?? blank)
  const body = bodyOf(draft)
  const path = { account_id: owner.id }
  const save = useSave({
    organization: owner,
    send: () => {
      if (!monitor) return answer(api.POST(MONITORS, { params: { path }, body }))
      const params = { path: { ...path, monitor_id: monitor.id } }
      return answer(api.PUT(MONITOR, { params, body }))
    },
    summary: (saved) => `${monitor ? 'Changed' : 'Added'} the monitor ${nameOf(saved)}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, pointersTo('', ...Object.keys(blank)))
  const field = fieldsOf(draft, setDraft, errors)
  return (
    <FormDialog
      size="lg"
      title={monitor ? 'Edit a monitor' : 'Add a monitor'}
      action={monitor ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput data-autofocus label="Description" placeholder="Optional" {...field.text('description')} />
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <NativeSelect label="Type" {...field.choice('type', types)} />
        <TextInput label="Port" {...field.number('port', 'Each origin’s own')} />
        {draft.type !== 'tcp' && (
          <>
            <NativeSelect label="Method" {...field.choice('method', methods)} />
            <TextInput label="Path" {...field.text('path')} />
            <TextInput label="Expected status" description="Such as 200, 3xx." {...field.text('expected_codes')} />
            <TextInput
              label="Expected text"
              description="In the first 10 KB, whatever its case."
              placeholder="Any"
              {...field.text('expected_body')}
            />
          </>
        )}
      </SimpleGrid>
      {draft.type !== 'tcp' && (
        <Textarea
          {...verbatim}
          label="Headers"
          description="One a line. Most servers need a Host."
          placeholder="Host: www.example.com"
          defaultValue={headerText(draft.header)}
          error={errors.fields['/header']}
          onChange={(event) => setDraft({ ...draft, header: readHeaders(event.currentTarget.value) })}
        />
      )}
      {draft.type === 'https' && (
        <>
          <TextInput
            label="Trust the origin certificates of"
            description="One of your sites. Public certificates are always trusted."
            placeholder="No site"
            {...field.text('probe_zone')}
          />
          <Checkbox label="Accept any certificate" {...field.flag('allow_insecure')} />
        </>
      )}
      <SimpleGrid cols={{ base: 1, xs: 3 }}>
        <TextInput label="Interval in seconds" {...field.number('interval')} />
        <TextInput label="Timeout in seconds" {...field.number('timeout')} />
        <TextInput label="Retries" {...field.number('retries')} />
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput label="Failed checks until down" {...field.number('consecutive_down', '1')} />
        <TextInput label="Good checks until healthy" {...field.number('consecutive_up', '1')} />
      </SimpleGrid>
    </FormDialog>
  )
}
