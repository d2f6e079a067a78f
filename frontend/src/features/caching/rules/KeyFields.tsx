import { Checkbox, Group, NativeSelect, SimpleGrid, TextInput, type TextInputProps } from '@mantine/core'
import { useState } from 'react'

import type { components } from '@/api/schema.gen'
import { verbatim } from '@/ui/inputs'

import { UNCHANGED, unlessEmpty, unlessNone } from './values'

type Schemas = components['schemas']
type Key = Schemas['CacheKey']
type Query = Schemas['KeyQuery']

const CUSTOM = '/action_parameters/cache_key/custom_key'
export const keyPointers = {
  query: `${CUSTOM}/query_string`,
  header: `${CUSTOM}/header/include`,
  cookie: `${CUSTOM}/cookie/include`,
}

const switches = [
  { name: 'ignore_query_strings_order', label: 'Ignore the order of parameters' },
  { name: 'cache_by_device_type', label: 'Keep phones, tablets and desktops apart' },
  { name: 'cache_deception_armor', label: 'Store nothing whose type contradicts its extension' },
] as const
const traits = [
  { name: 'geo', label: 'Keep countries apart' },
  { name: 'lang', label: 'Keep languages apart' },
] as const

interface Props {
  value: Key
  errors: Partial<Record<string, string>>
  onChange: (key?: Key) => void
}

export function KeyFields({ value: key, errors, onChange }: Props) {
  const custom = key.custom_key ?? {}
  const change = (changes: Key) => onChange(unlessEmpty({ ...key, ...changes }))
  const customize = (changes: Schemas['CustomKey']) => change({ custom_key: unlessEmpty({ ...custom, ...changes }) })
  return (
    <>
      <QueryField
        value={custom.query_string}
        error={errors[keyPointers.query]}
        onChange={(query) => customize({ query_string: query })}
      />
      <Group align="flex-start" gap="xs">
        {(['header', 'cookie'] as const).map((part) => (
          <Names
            key={part}
            label={part === 'header' ? 'Headers in the key' : 'Cookies in the key'}
            names={custom[part]?.include}
            error={errors[keyPointers[part]]}
            onChange={(include) => customize({ [part]: unlessEmpty({ ...custom[part], include }) })}
          />
        ))}
      </Group>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="sm">
        {switches.map(({ name, label }) => (
          <Checkbox
            key={name}
            label={label}
            checked={key[name] ?? false}
            onChange={(event) => change({ [name]: event.currentTarget.checked || undefined })}
          />
        ))}
        {traits.map(({ name, label }) => (
          <Checkbox
            key={name}
            label={label}
            checked={custom.user?.[name] ?? false}
            onChange={({ currentTarget: { checked } }) =>
              customize({ user: unlessEmpty({ ...custom.user, [name]: checked || undefined }) })
            }
          />
        ))}
      </SimpleGrid>
    </>
  )
}

const queryModes = [
  { value: 'include all', label: 'All parameters', verb: 'include', all: true },
  { value: 'exclude', label: 'All but these', verb: 'exclude', all: undefined },
  { value: 'include', label: 'Only these', verb: 'include', all: undefined },
  { value: 'exclude all', label: 'No parameter', verb: 'exclude', all: true },
] as const

interface QueryProps {
  value?: Query
  error?: string
  onChange: (query?: Query) => void
}

function QueryField({ value = {}, error, onChange }: QueryProps) {
  const mode = queryModes.find(({ verb, all = false }) => value[verb] && (value[verb].all ?? false) === all)
  const list = mode && value[mode.verb]?.list
  return (
    <Group align="flex-start" gap="xs">
      <NativeSelect
        label="Query string in the key"
        flex="1 1 14rem"
        data={[UNCHANGED, ...queryModes.map((each) => ({ value: each.value, label: each.label }))]}
        value={mode?.value ?? ''}
        onChange={(event) => {
          const chosen = queryModes[event.currentTarget.selectedIndex - 1]
          onChange(chosen && { [chosen.verb]: chosen.all ? { all: true } : { list } })
        }}
      />
      {mode && !mode.all && (
        <Names
          label="Parameters"
          required
          withAsterisk={false}
          names={list}
          error={error}
          onChange={(names) => onChange({ [mode.verb]: { list: names } })}
        />
      )}
    </Group>
  )
}

interface NamesProps extends Omit<TextInputProps, 'onChange'> {
  names?: string[]
  onChange: (names?: string[]) => void
}

/** It keeps the text as it was typed, or a comma would vanish before the next name. */
function Names({ names = [], onChange, ...input }: NamesProps) {
  const [text, setText] = useState(() => names.join(', '))
  return (
    <TextInput
      {...verbatim}
      {...input}
      flex="1 1 14rem"
      placeholder="Names, with commas between them"
      value={text}
      onChange={({ currentTarget: { value } }) => {
        setText(value)
        onChange(unlessNone(value.split(/[\s,]+/).filter(Boolean)))
      }}
    />
  )
}
