import { CloseButton, Group, MultiSelect, NativeSelect, Paper, Stack, Text } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery, useQueryClient, useSuspenseQuery } from '@tanstack/react-query'
import { useState } from 'react'

import type { Role, Zone } from '@/api/types'
import { useOrganization } from '@/features/organizations/useOrganization'
import { lacking, someOf } from '@/features/roles/granting'
import { grantableQuery, rolesQuery } from '@/features/roles/queries'
import { zoneQuery } from '@/features/zones/queries'
import { verbatim } from '@/ui/inputs'
import { Notice } from '@/ui/Notice'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'

import { useKnownZones, zoneChoicesQuery } from './queries'
import type { Assignment } from './terms'

const ZONES_NAMED = 100

interface Props {
  /** Counted from 1, to tell the fields of several roles apart. */
  position: number
  value: Assignment
  error?: string
  onChange: (value: Assignment) => void
  onRemove?: () => void
}

/** One role, and where it applies. */
export function AssignmentFields({ position, value, error, onChange, onRemove }: Props) {
  const organization = useOrganization()
  const roles = useSuspenseQuery(rolesQuery(organization.id)).data
  const groups = useSuspenseQuery(grantableQuery).data
  const known = useKnownZones(organization.id, value.zoneIds ?? [], ZONES_NAMED) ?? new Map<string, Zone>()
  const role = roles.find(({ id }) => id === value.roleId)
  const zones = value.zoneIds?.map((id) => known.get(id))
  const missing = role && zones?.length !== 0 ? lacking(role, groups, organization, zones) : []

  const optionFor = (one: Role) => {
    const absent = lacking(one, groups, organization)
    const isGivable = (zone: Zone) => lacking(one, groups, organization, [zone]).length === 0
    const disabled = absent.length > 0 && ![...known.values()].some(isGivable)
    return { value: one.id, label: disabled ? `${one.name} (you lack ${someOf(absent)})` : one.name, disabled }
  }
  const options = [
    { group: 'Built-in', items: roles.filter((one) => one.is_built_in).map(optionFor) },
    { group: 'Custom', items: roles.filter((one) => !one.is_built_in).map(optionFor) },
  ].filter(({ items }) => items.length > 0)

  return (
    <Paper role="group" aria-label={`Role ${position}`} p="sm" bg="var(--sunken)" bd="1px solid var(--line)">
      <Stack gap="xs">
        <Group gap="xs" wrap="nowrap" align="flex-start">
          <Group gap="xs" flex={1} miw={0}>
            <NativeSelect
              aria-label="Role"
              flex="3 1 12rem"
              required
              data={[{ value: '', label: 'Choose a role', disabled: true }, ...options]}
              value={value.roleId}
              onChange={(event) => onChange({ ...value, roleId: event.currentTarget.value })}
            />
            <NativeSelect
              aria-label="Applies to"
              flex="2 1 12rem"
              data={[
                { value: 'whole', label: 'Whole organization' },
                { value: 'chosen', label: 'Chosen sites' },
              ]}
              value={value.zoneIds ? 'chosen' : 'whole'}
              onChange={(event) => onChange({ ...value, zoneIds: event.currentTarget.value === 'chosen' ? [] : null })}
            />
          </Group>
          {onRemove && <CloseButton mt={4} aria-label={`Remove role ${position}`} onClick={onRemove} />}
        </Group>
        {value.zoneIds && (
          <ZonePicker
            ids={value.zoneIds}
            known={known}
            error={error}
            onChange={(zoneIds) => onChange({ ...value, zoneIds })}
          />
        )}
        {role && (
          <Text size="xs" c="dimmed">
            {role.description} {value.zoneIds && 'On chosen sites, a role gives nothing over the organization itself.'}
          </Text>
        )}
        {missing.length > 0 && (
          <Notice tone="warning">
            You cannot give this role {zones ? 'on all these sites' : 'on the whole organization'}, since you lack{' '}
            {someOf(missing)} there.
          </Notice>
        )}
      </Stack>
    </Paper>
  )
}

interface PickerProps {
  ids: string[]
  known: Map<string, Zone>
  error?: string
  onChange: (ids: string[]) => void
}

function ZonePicker({ ids, known, error, onChange }: PickerProps) {
  const client = useQueryClient()
  const [typed, setTyped] = useState('')
  const [search] = useDebouncedValue(typed.trim(), SEARCH_DELAY_MS)
  const found = useQuery(zoneChoicesQuery(useOrganization().id, search || undefined))
  const offered = found.data?.result ?? []
  const labels = new Map(ids.map((id) => [id, known.get(id)?.ascii_name ?? `Site ${id.slice(0, 8)}`]))
  for (const zone of offered) labels.set(zone.id, zone.ascii_name)
  return (
    <MultiSelect
      {...verbatim}
      aria-label="Sites"
      placeholder="Find a site"
      searchable
      hidePickedOptions
      // The API has matched the name already, in either of its forms. Its answer may lag behind the typing.
      filter={({ options }) => (search === typed.trim() && !found.isPlaceholderData ? options : [])}
      data={[...labels].map(([value, label]) => ({ value, label }))}
      value={ids}
      searchValue={typed}
      error={error ?? found.error?.message}
      nothingFoundMessage={found.isFetching || search !== typed.trim() ? 'Searching…' : 'No other site matches'}
      comboboxProps={{ withinPortal: false, floatingStrategy: 'fixed' }}
      onSearchChange={setTyped}
      onOptionSubmit={(id) =>
        client.setQueryData(
          zoneQuery(id).queryKey,
          offered.find((zone) => zone.id === id),
        )
      }
      onChange={onChange}
    />
  )
}
