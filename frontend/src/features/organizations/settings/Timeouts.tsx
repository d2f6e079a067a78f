import { Button, Group, NativeSelect, SimpleGrid } from '@mantine/core'
import { useState } from 'react'

import type { Organization } from '@/api/types'
import { Form } from '@/ui/Form'
import { count } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { useSettings } from './useSettings'

const HOUR = 60
const DAY = 24 * HOUR
const usual = [5, 15, 30, HOUR, 4 * HOUR, 8 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY, 14 * DAY]

const timeouts = [
  { key: 'idle_timeout_minutes', label: 'When idle for', description: 'Counted from the last request.' },
  { key: 'absolute_timeout_minutes', label: 'In any case after', description: 'Counted from signing in.' },
] as const

const help = (
  <p>
    A sign-in covers all of a user’s organizations, so the shortest timeouts among them apply. They also apply to
    sign-ins that are open now, yours included. API tokens are not affected: each has its own expiry.
  </p>
)

function duration(minutes: number) {
  if (minutes % DAY === 0) return count(minutes / DAY, 'day')
  return minutes % HOUR === 0 ? count(minutes / HOUR, 'hour') : count(minutes, 'minute')
}

/** The API takes any number of minutes, so the saved one may not be among the usual. */
function options(saved?: number | null) {
  const all = [...new Set(usual.concat(saved ?? []))].sort((a, b) => a - b)
  return [{ value: '', label: 'No limit of our own' }, ...all.map((one) => ({ value: `${one}`, label: duration(one) }))]
}

export function Timeouts({ organization }: { organization: Organization }) {
  const [edits, setEdits] = useState<Organization['settings']>({})
  const saved = organization.settings
  const { idle_timeout_minutes, absolute_timeout_minutes } = { ...saved, ...edits }
  const settings = { idle_timeout_minutes, absolute_timeout_minutes }
  const { save, calls, mayEdit } = useSettings(organization, { settings }, 'Saved the timeouts')
  const isChanged = timeouts.some(({ key }) => settings[key] !== saved[key])
  return (
    <Module title="Timeouts" description="When members are signed out of the dashboard." help={help} api={calls}>
      <Form onSubmit={() => save.mutate(undefined, { onSuccess: () => setEdits({}) })} busy={save.isPending}>
        <ModuleBody>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            {timeouts.map(({ key, ...texts }) => (
              <NativeSelect
                key={key}
                {...texts}
                data={options(saved[key])}
                disabled={!mayEdit}
                value={settings[key] ?? ''}
                onChange={(event) => setEdits({ ...edits, [key]: Number(event.currentTarget.value) || null })}
              />
            ))}
          </SimpleGrid>
          {save.error && <Notice tone="bad">{save.error.message}</Notice>}
          {mayEdit && (
            <Group>
              <Button type="submit" loading={save.isPending} disabled={!isChanged}>
                Save timeouts
              </Button>
            </Group>
          )}
        </ModuleBody>
      </Form>
    </Module>
  )
}
