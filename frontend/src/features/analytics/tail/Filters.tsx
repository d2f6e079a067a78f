import { Button, Checkbox, Group, NativeSelect, TextInput } from '@mantine/core'
import { useState } from 'react'

import { verbatim } from '@/ui/inputs'

import { readTailSearch, tailFilters, type TailSearch } from '../search'
import classes from './Tail.module.css'

const texts = [
  { name: 'path', label: 'Path contains', placeholder: '/checkout' },
  { name: 'host', label: 'Host', placeholder: 'www.example.com' },
  { name: 'client_ip', label: 'Address', placeholder: '198.51.100.7' },
  { name: 'status', label: 'Status', placeholder: '404 or 5xx' },
  { name: 'country', label: 'Country', placeholder: 'DE' },
] as const

const choices = [
  { name: 'method', label: 'Method', values: ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'] },
  {
    name: 'cache',
    label: 'Cache',
    values: ['HIT', 'MISS', 'EXPIRED', 'STALE', 'UPDATING', 'REVALIDATED', 'BYPASS', 'DYNAMIC'],
  },
] as const

/** They apply together, not with each key: every set of filters is a watch that the edges keep for a while. */
export function Filters({ search, onChange }: { search: TailSearch; onChange: (search: TailSearch) => void }) {
  const applied = JSON.stringify(search)
  const [draft, setDraft] = useState({ over: applied, values: search })
  if (draft.over !== applied) setDraft({ over: applied, values: search })
  const { values } = draft
  const set = (changed: TailSearch) => setDraft({ over: applied, values: { ...values, ...changed } })
  return (
    <form
      role="search"
      aria-label="Filters"
      onSubmit={(event) => {
        event.preventDefault()
        const trimmed = Object.fromEntries(tailFilters.map((name) => [name, values[name]?.trim()]))
        onChange(readTailSearch({ ...trimmed, status: trimmed.status?.toLowerCase() }))
      }}
    >
      <div className={classes.filters}>
        {texts.map(({ name, ...field }) => (
          <TextInput
            key={name}
            {...verbatim}
            {...field}
            value={values[name] ?? ''}
            onChange={(event) => set({ [name]: event.currentTarget.value })}
          />
        ))}
        {choices.map(({ name, label, values: usual }) => (
          <NativeSelect
            key={name}
            label={label}
            data={[...new Set(['', ...usual, search[name] ?? ''])].map((value) => ({ value, label: value || 'Any' }))}
            value={values[name] ?? ''}
            onChange={(event) => set({ [name]: event.currentTarget.value })}
          />
        ))}
      </div>
      <Group justify="space-between" gap="xs" mt="sm">
        <Checkbox
          label="Only blocked or challenged"
          checked={values.only === 'threats'}
          onChange={(event) => set({ only: event.currentTarget.checked ? 'threats' : undefined })}
        />
        <Group gap="xs">
          {tailFilters.some((name) => search[name]) && (
            <Button variant="default" onClick={() => onChange({})}>
              Clear the filters
            </Button>
          )}
          <Button type="submit">Apply</Button>
        </Group>
      </Group>
    </form>
  )
}
