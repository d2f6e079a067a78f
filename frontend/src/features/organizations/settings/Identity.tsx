import { Button, Group, Input, SimpleGrid, TextInput } from '@mantine/core'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import type { Organization } from '@/api/types'
import { Copyable } from '@/ui/Copyable'
import { Form } from '@/ui/Form'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { useSettings } from './useSettings'

const help = (
  <p>
    The name shows in invitations and to members. The API calls an organization an account, and tools made for it ask
    for the account ID. It is no secret: give it to whoever wants to move a site here.
  </p>
)

export function Identity({ organization }: { organization: Organization }) {
  const [typed, setTyped] = useState<string>()
  const name = typed ?? organization.name
  const { save, calls, mayEdit } = useSettings(organization, { name }, 'Renamed the organization')
  const errors = formErrors(save.error, ['/name'])
  return (
    <Module title="Name and ID" description="How people and scripts know this organization." help={help} api={calls}>
      <Form onSubmit={() => save.mutate(undefined, { onSuccess: () => setTyped(undefined) })} busy={save.isPending}>
        <ModuleBody>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <Group gap="xs" align="flex-start" wrap="nowrap">
              <TextInput
                label="Name"
                flex={1}
                required
                withAsterisk={false}
                disabled={!mayEdit}
                value={name}
                error={errors.fields['/name']}
                onChange={(event) => setTyped(event.currentTarget.value)}
              />
              {mayEdit && (
                <Button type="submit" mt={29} loading={save.isPending} disabled={name === organization.name}>
                  Rename
                </Button>
              )}
            </Group>
            <Input.Wrapper label="Account ID" labelElement="div">
              <Copyable label="account ID" text={organization.id} />
            </Input.Wrapper>
          </SimpleGrid>
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
        </ModuleBody>
      </Form>
    </Module>
  )
}
