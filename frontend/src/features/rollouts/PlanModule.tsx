import { Button, Checkbox, Group, MultiSelect, SimpleGrid, Stack, TextInput } from '@mantine/core'
import { useQuery, useQueryClient } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { ApiError, formErrors } from '@/api/errors'
import { useWrite } from '@/features/organizations/useWrite'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { keysOf } from '@/ui/keys'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { edgeNamesQuery, PLAN, type Plan, planQuery, subjects } from './queries'

const figures = [
  ['percentages', 'Later stages', 'Percentages of the fleet, with commas.'],
  ['soak_seconds', 'Seconds in each stage', 'At least this long.'],
  ['min_requests', 'Requests in each stage', 'At least this many.'],
  ['patience_seconds', 'Further seconds to wait', 'Then it is reverted as unjudged.'],
  ['error_tolerance', 'Tolerated rise in errors', 'In percentage points.'],
  ['block_tolerance', 'Tolerated rise in blocks', 'In percentage points.'],
] as const

type Typed = Partial<Record<(typeof figures)[number][0], string>>

const help = (
  <p>
    Choose canaries that carry ordinary traffic. Without any, every change goes to every edge at once. The block and
    allow lists, off switches and sites’ own settings are never staged.
  </p>
)

function numberOf(text: string, field: string) {
  if (/^\d+(?:\.\d+)?$/.test(text)) return Number(text)
  const message = text ? `“${text.slice(0, 40)}” is not a number.` : 'Give a number.'
  throw new ApiError(0, [{ message, pointer: `/${field}` }])
}

function read(typed: Typed) {
  const plan: Partial<Plan> = {}
  for (const [name] of figures) {
    const text = typed[name]?.trim()
    if (text === undefined) continue
    if (name === 'percentages') plan[name] = (text.match(/[^\s,%]+/g) ?? []).map((each) => numberOf(each, name))
    else plan[name] = numberOf(text, name)
  }
  return plan
}

export function PlanModule() {
  const plan = useQuery(planQuery)
  return (
    <Module
      title="Plan"
      description="Which edges go first, and what they must show."
      help={help}
      api={[{ title: 'Name the canaries', method: 'PATCH', path: PLAN, json: { canaries: ['edge-1'] } }]}
    >
      <Loaded query={plan} what="the plan">
        {(saved) => <PlanForm saved={saved} />}
      </Loaded>
    </Module>
  )
}

function PlanForm({ saved }: { saved: Plan }) {
  const client = useQueryClient()
  const edges = useQuery(edgeNamesQuery).data ?? []
  const [chosen, choose] = useState<Partial<Pick<Plan, 'canaries' | 'subjects'>>>({})
  const [typed, setTyped] = useState<Typed>({})
  const shown = { ...saved, ...chosen }
  const save = useWrite({
    send: () => result(api.PATCH(PLAN, { body: { ...read(typed), ...chosen } })),
    summary: () => 'Saved the plan',
    onSaved: (now) => {
      client.setQueryData(planQuery.queryKey, now)
      choose({})
      setTyped({})
    },
  })
  const errors = formErrors(save.error, ['/canaries', ...figures.map(([name]) => `/${name}`)])
  return (
    <Form onSubmit={() => save.mutate()} busy={save.isPending} refusal={save.error}>
      <ModuleBody>
        <MultiSelect
          searchable
          label="Canaries"
          placeholder={shown.canaries.length > 0 ? undefined : 'None, so nothing is staged'}
          data={[...new Set([...edges, ...saved.canaries])]}
          value={shown.canaries}
          error={errors.fields['/canaries']}
          onChange={(canaries) => choose({ ...chosen, canaries })}
        />
        <Checkbox.Group
          label="What is staged"
          value={shown.subjects}
          onChange={(names) => choose({ ...chosen, subjects: keysOf(subjects).filter((name) => names.includes(name)) })}
        >
          <Stack gap="xs" mt="xs">
            {keysOf(subjects).map((name) => (
              <Checkbox key={name} value={name} label={subjects[name]} />
            ))}
          </Stack>
        </Checkbox.Group>
        <SimpleGrid cols={{ base: 1, sm: 3 }}>
          {figures.map(([name, label, description]) => (
            <TextInput
              {...verbatim}
              key={name}
              label={label}
              description={description}
              value={typed[name] ?? [saved[name]].flat().join(', ')}
              error={errors.fields[`/${name}`]}
              onChange={(event) => setTyped({ ...typed, [name]: event.currentTarget.value })}
            />
          ))}
        </SimpleGrid>
        {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
        <Group>
          <Button type="submit" loading={save.isPending} disabled={Object.keys({ ...typed, ...chosen }).length === 0}>
            Save
          </Button>
        </Group>
      </ModuleBody>
    </Form>
  )
}
