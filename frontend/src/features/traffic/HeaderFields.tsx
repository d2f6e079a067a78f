import { Button, Group, NativeSelect, TextInput } from '@mantine/core'
import { Plus } from 'lucide-react'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import type { components } from '@/api/schema.gen'
import type { FieldsProps } from '@/features/firewall/rules/guest'
import { verbatim } from '@/ui/inputs'
import { RowButton } from '@/ui/RowButton'

import { Sections } from './Sections'
import { ValueField } from './ValueField'

type Edit = components['schemas']['HeaderEdit']

interface Row {
  name: string
  edit: Edit
}

const operations = [
  { value: 'set', label: 'Set' },
  { value: 'add', label: 'Add' },
  { value: 'remove', label: 'Remove' },
] as const
const ofRequests = { name: 'X-Country', value: 'DE', expression: 'ip.src.country' }
const ofResponses = { name: 'Cache-Control', value: 'max-age=3600', expression: 'http.request.headers["origin"][0]' }
const blank: Row = { name: '', edit: { operation: 'set' } }

const pointerTo = (name: string) => `/action_parameters/headers/${name}`
const entryOf = ({ name, edit }: Row): [string, Edit] => [
  name,
  edit.operation === 'remove' ? { operation: 'remove' } : edit,
]

export const RequestHeaderFields = (props: FieldsProps) => <HeaderFields {...props} hasResponse={false} />
export const ResponseHeaderFields = (props: FieldsProps) => <HeaderFields {...props} hasResponse />

function HeaderFields(props: FieldsProps & { hasResponse: boolean }) {
  const { draft, disabled, refusal, hasResponse, onChange } = props
  // The API has headers by name, which would merge two rows while their names are being typed.
  const [rows, setRows] = useState(() => {
    const stored = Object.entries(draft.parameters.rewrite?.headers ?? {}).map(([name, edit]) => ({ name, edit }))
    return stored.length > 0 ? stored : [blank]
  })
  const change = (changed: Row[]) => {
    setRows(changed)
    onChange({ parameters: { rewrite: { headers: Object.fromEntries(changed.map(entryOf)) } } })
  }
  const pointers = rows.flatMap(({ name }) => ['/value', '/expression', ''].map((part) => pointerTo(name) + part))
  const errors = formErrors(refusal, ['/expression', ...pointers])
  return (
    <Sections {...props} errors={errors}>
      {rows.map((row, index) => (
        <HeaderRow
          key={index}
          label={`Header ${index + 1}`}
          row={row}
          examples={hasResponse ? ofResponses : ofRequests}
          isRepeated={rows.findIndex(({ name }) => name.toLowerCase() === row.name.toLowerCase()) < index}
          errors={errors.fields}
          onChange={(changed) => change(rows.with(index, changed))}
          onDelete={rows.length > 1 && !disabled ? () => change(rows.toSpliced(index, 1)) : undefined}
        />
      ))}
      {!disabled && (
        <div>
          <Button size="xs" variant="default" leftSection={<Plus size={14} />} onClick={() => change([...rows, blank])}>
            Another header
          </Button>
        </div>
      )}
    </Sections>
  )
}

interface RowProps {
  label: string
  row: Row
  examples: typeof ofRequests
  isRepeated: boolean
  errors: Partial<Record<string, string>>
  onChange: (row: Row) => void
  onDelete?: () => void
}

function HeaderRow({ label, row: { name, edit }, examples, isRepeated, errors, onChange, onDelete }: RowProps) {
  const repeated = isRepeated && name ? 'This header is named twice. To add a second value, use a second rule.' : ''
  const pointer = pointerTo(name)
  return (
    <Group role="group" aria-label={label} align="flex-start" gap="xs">
      <NativeSelect
        label="Operation"
        data={operations}
        value={edit.operation}
        onChange={(event) => {
          const operation = operations[event.currentTarget.selectedIndex]?.value ?? 'set'
          onChange({ name, edit: { ...edit, operation } })
        }}
      />
      <TextInput
        {...verbatim}
        ref={(input) => input?.setCustomValidity(repeated)}
        label="Header"
        flex="1 1 11rem"
        required
        withAsterisk={false}
        placeholder={examples.name}
        value={name}
        error={repeated || errors[pointer]}
        onChange={(event) => onChange({ name: event.currentTarget.value.trim(), edit })}
      />
      {edit.operation !== 'remove' && (
        <ValueField
          label="Value"
          value={edit}
          examples={examples}
          error={errors[`${pointer}/value`] ?? errors[`${pointer}/expression`]}
          onChange={(value) => onChange({ name, edit: { operation: edit.operation, ...value } })}
        />
      )}
      {onDelete && (
        <Group mt={{ sm: 32 }}>
          <RowButton verb="Delete" subject={label.toLowerCase()} onClick={onDelete} />
        </Group>
      )}
    </Group>
  )
}
