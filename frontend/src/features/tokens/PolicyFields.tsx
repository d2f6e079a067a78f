import { CloseButton, Group, MultiSelect, NativeSelect, Paper, Stack } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import type { FormErrors } from '@/api/errors'
import type { PermissionGroup } from '@/api/types'
import { useUser } from '@/features/organizations/queries'
import { zonesQuery } from '@/features/zones/queries'
import { list } from '@/ui/format'
import { verbatim } from '@/ui/inputs'
import { Notice } from '@/ui/Notice'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'

import { ACCOUNT, idleGroups, type PolicyDraft, USER, ZONE } from './draft'
import { usePlaceNames, wholeOf } from './places'

const PLACES_NAMED = 50
const LEVELS = { [ZONE]: 'On sites', [ACCOUNT]: 'On the organization', [USER]: 'On your user' }
// Inside the dialog, so that it stays within the focus trap and a screen reader's reach.
const picker = {
  ...verbatim,
  searchable: true,
  hidePickedOptions: true,
  comboboxProps: { withinPortal: false, floatingStrategy: 'fixed' },
} as const

interface Props {
  index: number
  /** Set for an organization's token, which stays inside it. */
  accountId?: string
  groups: PermissionGroup[]
  value: PolicyDraft
  errors: FormErrors
  onChange: (value: PolicyDraft) => void
  onRemove?: () => void
}

export function PolicyFields({ index, accountId, groups, value, errors, onChange, onRemove }: Props) {
  const choices = Object.entries(LEVELS).map(([level, group]) => ({
    group,
    items: groups.filter(({ scopes }) => scopes.includes(level)).map(({ id, name }) => ({ value: id, label: name })),
  }))
  const idle = value.places.length > 0 ? idleGroups(value, groups) : []
  return (
    <Paper role="group" aria-label={`Policy ${index + 1}`} p="sm" bg="var(--sunken)" bd="1px solid var(--line)">
      <Stack gap="xs">
        <Group gap="xs" align="flex-start">
          <NativeSelect
            label="Effect"
            w="6.5rem"
            data={[
              { value: 'allow', label: 'Allow' },
              { value: 'deny', label: 'Deny' },
            ]}
            value={value.effect}
            onChange={(event) =>
              onChange({ ...value, effect: event.currentTarget.value === 'deny' ? 'deny' : 'allow' })
            }
          />
          <MultiSelect
            {...picker}
            label="Permissions"
            placeholder="Search"
            flex="1 1 14rem"
            data={choices}
            value={value.groupIds}
            error={errors.fields[`/policies/${index}/permission_groups`]}
            nothingFoundMessage="No other permission matches"
            onChange={(groupIds) => onChange({ ...value, groupIds })}
          />
          {onRemove && <CloseButton aria-label={`Remove policy ${index + 1}`} onClick={onRemove} />}
        </Group>
        <PlacePicker
          accountId={accountId}
          places={value.places}
          error={errors.fields[`/policies/${index}/resources`]}
          onChange={(places) => onChange({ ...value, places })}
        />
        {idle.length > 0 && (
          <Notice tone="warning">
            {list(idle.map(({ name }) => name))} cannot apply there, and would have no effect.
          </Notice>
        )}
      </Stack>
    </Paper>
  )
}

interface PickerProps {
  accountId?: string
  places: string[]
  error?: string
  onChange: (places: string[]) => void
}

function PlacePicker({ accountId, places, error, onChange }: PickerProps) {
  const user = useUser()
  const nameOf = usePlaceNames(places.slice(0, PLACES_NAMED), accountId)
  const [typed, setTyped] = useState('')
  const [search] = useDebouncedValue(typed.trim(), SEARCH_DELAY_MS)
  const zones = useQuery(zonesQuery({ accountId, search: search || undefined, perPage: 50 }))
  const wide = accountId
    ? [wholeOf(accountId)]
    : [...user.organizations.map(({ id }) => wholeOf(id)), wholeOf('*'), `${USER}.${user.id}`]
  const labels = new Map([...places, ...wide].map((place) => [place, nameOf(place)]))
  for (const zone of zones.data?.result ?? []) labels.set(`${ZONE}.${zone.id}`, zone.name)
  // Whoever picks a site means to narrow the token, which the whole organization left beside it would undo.
  const choose = (chosen: string[]) => {
    const isNarrowing = places.every((place) => wide.includes(place)) && chosen.at(-1)?.startsWith(ZONE)
    onChange(isNarrowing ? chosen.filter((place) => place.startsWith(ZONE) || place.startsWith(USER)) : chosen)
  }
  return (
    <MultiSelect
      {...picker}
      label="Applies to"
      placeholder={accountId ? 'Find a site' : 'Find a site or an organization'}
      data={[...labels].map(([value, label]) => ({ value, label }))}
      value={places}
      searchValue={typed}
      error={error ?? zones.error?.message}
      nothingFoundMessage={zones.isFetching || search !== typed.trim() ? 'Searching…' : 'Nothing else matches'}
      onSearchChange={setTyped}
      onChange={choose}
    />
  )
}
