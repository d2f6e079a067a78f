import { Group, NativeSelect } from '@mantine/core'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import type { components } from '@/api/schema.gen'
import type { FieldsProps } from '@/features/firewall/rules/guest'

import { Sections } from './Sections'
import { ValueField } from './ValueField'
import { textOf, type Value } from './values'

type Uri = components['schemas']['RewrittenUri']

const KEEP = 'Keep'
const REWRITE = 'Rewrite'
const REMOVE = 'Remove'
const parts = [
  {
    name: 'path',
    label: 'Path',
    ways: [KEEP, REWRITE],
    examples: { value: '/index.html', expression: 'concat("/v2", http.request.uri.path)' },
  },
  {
    name: 'query',
    label: 'Query',
    ways: [KEEP, REWRITE, REMOVE],
    examples: { value: 'lang=en', expression: 'concat("page=", http.request.uri.path)' },
  },
] as const

const pointerTo = (name: keyof Uri) => `/action_parameters/uri/${name}`

export function RewriteFields(props: FieldsProps) {
  const { draft, refusal, onChange } = props
  const uri = draft.parameters.rewrite?.uri ?? {}
  const errors = formErrors(refusal, ['/expression', pointerTo('path'), pointerTo('query')])
  return (
    <Sections {...props} errors={errors}>
      {parts.map((part) => (
        <Part
          key={part.name}
          part={part}
          value={uri[part.name]}
          error={errors.fields[pointerTo(part.name)]}
          onChange={(value) => onChange({ parameters: { rewrite: { uri: { ...uri, [part.name]: value } } } })}
        />
      ))}
    </Sections>
  )
}

interface PartProps {
  part: (typeof parts)[number]
  value?: Value
  error?: string
  onChange: (value?: Value) => void
}

function Part({ part: { name, label, ways, examples }, value, error, onChange }: PartProps) {
  // To the API, a query that has yet to be typed looks like one that is to be removed.
  const [way, setWay] = useState(value ? (name === 'query' && !textOf(value) ? REMOVE : REWRITE) : KEEP)
  return (
    <Group align="flex-start" gap="xs">
      <NativeSelect
        label={label}
        w="8rem"
        data={ways}
        value={way}
        onChange={({ currentTarget: { value: chosen } }) => {
          setWay(chosen)
          onChange(chosen === KEEP ? undefined : { value: '' })
        }}
      />
      {value && way === REWRITE && (
        <ValueField label={`New ${name}`} value={value} examples={examples} error={error} onChange={onChange} />
      )}
    </Group>
  )
}
