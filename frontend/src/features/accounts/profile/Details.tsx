import { Button, Group, SimpleGrid, TextInput } from '@mantine/core'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { UserDetails } from '@/api/types'
import { useWrite } from '@/features/organizations/useWrite'
import { Form } from '@/ui/Form'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

const fields = [
  { name: 'first_name', label: 'First name', autoComplete: 'given-name' },
  { name: 'last_name', label: 'Last name', autoComplete: 'family-name' },
  { name: 'telephone', label: 'Telephone', autoComplete: 'tel' },
  { name: 'country', label: 'Country', autoComplete: 'country-name' },
  { name: 'zipcode', label: 'Postal code', autoComplete: 'postal-code' },
] as const

const pointers = fields.map(({ name }) => `/${name}`)

export function Details({ user }: { user: UserDetails }) {
  const [edits, setEdits] = useState<Partial<Record<(typeof fields)[number]['name'], string>>>({})
  const save = useWrite({
    send: () => result(api.PATCH('/user', { body: edits })),
    summary: () => 'Saved your details',
  })
  const errors = formErrors(save.error, pointers)
  return (
    <Module
      title="Your details"
      description="Your teammates see your name."
      help={<p>All of these are optional. Your organizations see only your name.</p>}
      api={[
        { title: 'Read your details', path: '/user' },
        { title: 'Change your name', method: 'PATCH', path: '/user', json: { first_name: user.first_name ?? '' } },
      ]}
    >
      <Form onSubmit={() => save.mutate()} busy={save.isPending} refusal={save.error}>
        <ModuleBody>
          <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }}>
            {fields.map(({ name, ...field }) => (
              <TextInput
                key={name}
                {...field}
                value={edits[name] ?? user[name] ?? ''}
                error={errors.fields[`/${name}`]}
                onChange={(event) => setEdits({ ...edits, [name]: event.currentTarget.value })}
              />
            ))}
          </SimpleGrid>
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
          <Group>
            <Button type="submit" loading={save.isPending}>
              Save
            </Button>
          </Group>
        </ModuleBody>
      </Form>
    </Module>
  )
}
