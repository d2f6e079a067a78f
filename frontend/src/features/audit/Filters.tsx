import { Checkbox, NativeSelect, TextInput } from '@mantine/core'
import { useState } from 'react'

import { verbatim } from '@/ui/inputs'

import classes from './Audit.module.css'
import type { AuditFilter } from './filter'

const ACTIONS = { create: 'Added', update: 'Changed', delete: 'Deleted', sign_in: 'Signed in' }
const OF_A_USER = { user: 'Sign-ins and profiles', security_key: 'Security keys', api_token: 'API tokens' }
const OF_AN_ORGANIZATION = {
  dns_record: 'DNS records',
  zone: 'Sites',
  membership: 'Members',
  role: 'Roles',
  organization: 'Settings',
  ...OF_A_USER,
}

interface Props {
  filter: AuditFilter
  isPersonal: boolean
  onChange: (changed: AuditFilter) => void
}

export function Filters({ filter, isPersonal, onChange }: Props) {
  const bound = (name: Exclude<keyof AuditFilter, 'page' | 'members'>) => ({
    value: filter[name] ?? '',
    onChange: (value: string) => onChange({ [name]: value === '' ? undefined : value }),
  })
  return (
    <search className={classes.filters} aria-label="Filters">
      {!isPersonal && (
        <>
          <Typed label="Who" placeholder="Email address" {...bound('actor')} />
          <Typed label="Site" placeholder="example.com" {...bound('site')} />
        </>
      )}
      <Chosen label="What" choices={isPersonal ? OF_A_USER : OF_AN_ORGANIZATION} {...bound('resource')} />
      <Chosen label="Action" choices={ACTIONS} {...bound('action')} />
      <Typed label="From address" placeholder="Address or range" {...bound('address')} />
      <Typed label="First day" type="date" {...bound('from')} />
      <Typed label="Last day" type="date" {...bound('to')} />
      {!isPersonal && (
        <Checkbox
          mb={8}
          label="Hide personal events"
          checked={!!filter.members}
          onChange={(event) => onChange({ members: event.currentTarget.checked ? 'hidden' : undefined })}
        />
      )}
    </search>
  )
}

interface FieldProps {
  label: string
  value: string
  onChange: (value: string) => void
}

/** The API matches whole values, so half of one would only empty the list: this reports on Enter and on leaving. */
function Typed({ value, onChange, ...props }: FieldProps & { placeholder?: string; type?: 'date' }) {
  const [typed, setTyped] = useState<string>()
  const report = (text = typed) => {
    if (text !== undefined && text.trim() !== value) onChange(text.trim())
  }
  const [followed, setFollowed] = useState(value)
  if (value !== followed) {
    setFollowed(value)
    setTyped(undefined)
  }
  return (
    <TextInput
      {...verbatim}
      {...props}
      maxLength={255}
      value={typed ?? value}
      onChange={({ currentTarget: { value: text } }) => {
        setTyped(text)
        if (props.type === 'date' && /^[12]/.test(text)) report(text)
      }}
      onBlur={() => report()}
      onKeyDown={(event) => event.key === 'Enter' && report()}
    />
  )
}

function Chosen({ choices, value, onChange, label }: FieldProps & { choices: Record<string, string> }) {
  // A link may name a value that the API knows and this list does not.
  const all = { '': 'Anything', ...(value && { [value]: value }), ...choices }
  return (
    <NativeSelect
      label={label}
      data={Object.entries(all).map(([key, name]) => ({ value: key, label: name }))}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  )
}
