import { Button, Group, Input, NumberInput, SimpleGrid, Stack, Switch, TextInput } from '@mantine/core'
import { useSuspenseQuery } from '@tanstack/react-query'
import { Plus } from 'lucide-react'
import { useState } from 'react'

import { ApiError, type FormErrors } from '@/api/errors'
import { membershipsQuery } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { day } from '@/ui/format'

import { AssignmentFields } from './AssignmentFields'
import { type Assignment, blankAssignment, bodyOf, endOfDay, localDay, type Terms } from './terms'

const MAX_ROLES = 50
const MAX_DAYS_UNUSED = 3650

const zonesPointer = (index: number) => `/roles/${index}/zones`

/** Those that `TermsFields` shows errors for. */
export const pointersOf = ({ assignments }: Terms) => [
  ...assignments.map((_, index) => zonesPointer(index)),
  '/ends_on',
  '/ends_after_days_unused',
]

export function checkedBody(terms: Terms) {
  const index = terms.assignments.findIndex(({ zoneIds }) => zoneIds?.length === 0)
  if (index >= 0) throw new ApiError(0, [{ message: 'Choose at least one site.', pointer: zonesPointer(index) }])
  return bodyOf(terms)
}

/** When the caller's own membership ends. They cannot give access beyond that. */
export function useOwnEnd() {
  const { id } = useOrganization()
  return useSuspenseQuery(membershipsQuery('accepted')).data.find(({ account }) => account.id === id)?.ends_on ?? null
}

interface Props {
  terms: Terms
  errors: FormErrors
  onChange: (terms: Terms) => void
}

export function TermsFields({ terms, errors, onChange }: Props) {
  const ownEnd = useOwnEnd()
  const [today] = useState(() => localDay(new Date()))
  const { assignments } = terms
  const assign = (changed: Assignment[]) => onChange({ ...terms, assignments: changed })
  return (
    <>
      <Input.Wrapper label="Roles" labelElement="div">
        <Stack gap="xs">
          {assignments.map((assignment, index) => (
            <AssignmentFields
              key={index}
              position={index + 1}
              value={assignment}
              error={errors.fields[zonesPointer(index)]}
              onChange={(changed) => assign(assignments.map((one, at) => (at === index ? changed : one)))}
              onRemove={assignments.length > 1 ? () => assign(assignments.filter((_, at) => at !== index)) : undefined}
            />
          ))}
          <Group>
            <Button
              variant="subtle"
              size="compact-sm"
              c="var(--accent)"
              leftSection={<Plus size={14} />}
              disabled={assignments.length >= MAX_ROLES}
              onClick={() => assign([...assignments, blankAssignment])}
            >
              Add another role
            </Button>
          </Group>
        </Stack>
      </Input.Wrapper>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        <TextInput
          type="date"
          label="Last day"
          description={
            ownEnd ? `No later than your own, ${day(new Date(ownEnd))}.` : 'Leave it empty for access with no end.'
          }
          required={ownEnd !== null}
          withAsterisk={false}
          min={today}
          max={ownEnd ? localDay(new Date(ownEnd)) : '9998-12-31'}
          // Uncontrolled, since a half-typed date reads as empty and writing that back would erase it.
          defaultValue={terms.endsOn ? localDay(new Date(terms.endsOn)) : ''}
          error={errors.fields['/ends_on']}
          onChange={(event) => onChange({ ...terms, endsOn: endOfDay(event.currentTarget.value, ownEnd) })}
        />
        <NumberInput
          label="End after days unused"
          description="Using the dashboard or the API counts."
          placeholder="Never"
          min={1}
          max={MAX_DAYS_UNUSED}
          allowDecimal={false}
          allowNegative={false}
          hideControls
          value={terms.daysUnused ?? ''}
          error={errors.fields['/ends_after_days_unused']}
          onChange={(days) => onChange({ ...terms, daysUnused: days === '' ? null : Number(days) })}
        />
      </SimpleGrid>
      <Switch
        label="API access"
        description="Without it, their API key and tokens do not work in this organization."
        checked={terms.hasApiAccess}
        onChange={(event) => onChange({ ...terms, hasApiAccess: event.currentTarget.checked })}
      />
    </>
  )
}
