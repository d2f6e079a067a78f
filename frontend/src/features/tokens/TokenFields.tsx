import { Button, CloseButton, Group, Input, SimpleGrid, Stack, TextInput } from '@mantine/core'
import { Plus } from 'lucide-react'

import type { FormErrors } from '@/api/errors'
import type { PermissionGroup } from '@/api/types'
import { endOfDay, localDay } from '@/features/members/terms'
import { verbatim } from '@/ui/inputs'

import type { Draft, LimitDraft } from './draft'
import { PolicyFields } from './PolicyFields'

const RANGES = '/condition/request_ip'

/** Those that the fields here show errors for. */
export const pointersOf = ({ policies, limits }: Draft) => [
  ...policies.flatMap((_, index) => [`/policies/${index}/permission_groups`, `/policies/${index}/resources`]),
  ...limits.flatMap((_, index) => [`/record_limits/${index}/name`, `/record_limits/${index}/types`]),
  ...['/name', `${RANGES}/in`, `${RANGES}/not_in`, '/not_before', '/expires_on'],
]

const replaced = <Item,>(items: Item[], index: number, item: Item) =>
  items.map((one, at) => (at === index ? item : one))
const without = <Item,>(items: Item[], index: number) => items.filter((_, at) => at !== index)

interface Props {
  draft: Draft
  errors: FormErrors
  onChange: (changed: Partial<Draft>) => void
}

function Add({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Group>
      <Button variant="subtle" size="compact-sm" c="var(--accent)" leftSection={<Plus size={14} />} onClick={onClick}>
        {children}
      </Button>
    </Group>
  )
}

export function Policies({ draft, onChange, ...shared }: Props & { accountId?: string; groups: PermissionGroup[] }) {
  const { policies } = draft
  return (
    <Stack gap="xs">
      {policies.map((policy, index) => (
        <PolicyFields
          key={index}
          {...shared}
          index={index}
          value={policy}
          onChange={(changed) => onChange({ policies: replaced(policies, index, changed) })}
          onRemove={policies.length > 1 ? () => onChange({ policies: without(policies, index) }) : undefined}
        />
      ))}
      <Add onClick={() => onChange({ policies: [...policies, { effect: 'allow', groupIds: [], places: [] }] })}>
        Add a policy
      </Add>
    </Stack>
  )
}

export function RecordLimits({ draft: { limits }, errors, onChange }: Props) {
  const field = (index: number, limit: LimitDraft, name: keyof LimitDraft) => ({
    ...verbatim,
    required: true,
    value: limit[name],
    error: errors.fields[`/record_limits/${index}/${name}`],
    onChange: (event: { currentTarget: HTMLInputElement }) =>
      onChange({ limits: replaced(limits, index, { ...limit, [name]: event.currentTarget.value }) }),
  })
  return (
    <Input.Wrapper
      label="DNS records"
      labelElement="div"
      description={
        limits.length > 0
          ? 'It can see and change only these. In a full name, one * stands for any labels. As a type, it is all types.'
          : 'It reaches every record of its sites, unless you limit it.'
      }
    >
      <Stack gap="xs" mt={6}>
        {limits.map((limit, index) => (
          <Group key={index} role="group" aria-label={`Limit ${index + 1}`} gap="xs" wrap="nowrap" align="flex-start">
            <TextInput
              aria-label="Record name"
              placeholder="home.example.com"
              flex={3}
              {...field(index, limit, 'name')}
            />
            <TextInput
              aria-label="Record types"
              placeholder="A, AAAA"
              flex="1 1 2rem"
              {...field(index, limit, 'types')}
            />
            <CloseButton
              mt={4}
              aria-label={`Remove limit ${index + 1}`}
              onClick={() => onChange({ limits: without(limits, index) })}
            />
          </Group>
        ))}
        <Add onClick={() => onChange({ limits: [...limits, { name: '', types: '' }] })}>
          {limits.length > 0 ? 'Add another name' : 'Limit it to names and types'}
        </Add>
      </Stack>
    </Input.Wrapper>
  )
}

export function Conditions({ draft, errors, onChange }: Props) {
  // Uncontrolled, since a half-typed date reads as empty and writing that back would erase it.
  const date = (time: string | null) => ({
    type: 'date',
    max: '9998-12-31',
    defaultValue: time ? localDay(new Date(time)) : '',
  })
  return (
    <SimpleGrid cols={{ base: 1, xs: 2 }}>
      <TextInput
        {...verbatim}
        label="Only from addresses"
        placeholder="Anywhere, or 192.0.2.0/24, …"
        value={draft.allowedRanges}
        error={errors.fields[`${RANGES}/in`]}
        onChange={(event) => onChange({ allowedRanges: event.currentTarget.value })}
      />
      <TextInput
        {...verbatim}
        label="Never from addresses"
        placeholder="None"
        value={draft.deniedRanges}
        error={errors.fields[`${RANGES}/not_in`]}
        onChange={(event) => onChange({ deniedRanges: event.currentTarget.value })}
      />
      <TextInput
        {...date(draft.notBefore)}
        label="First day"
        description="Leave it empty to start now."
        error={errors.fields['/not_before']}
        onChange={(event) => onChange({ notBefore: new Date(`${event.currentTarget.value}T00:00`).toJSON() })}
      />
      <TextInput
        {...date(draft.expiresOn)}
        label="Last day"
        description="Leave it empty, and it never expires."
        error={errors.fields['/expires_on']}
        onChange={(event) => onChange({ expiresOn: endOfDay(event.currentTarget.value) })}
      />
    </SimpleGrid>
  )
}
