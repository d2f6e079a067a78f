import { Button, Checkbox, Group, Modal, NativeSelect, SimpleGrid, Stack, TextInput } from '@mantine/core'
import { useMutation, useQuery, useQueryClient } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { shellWord } from '@/api/curl'
import { formErrors } from '@/api/errors'
import type { Organization } from '@/api/types'
import { OrganizationSelect } from '@/features/organizations/OrganizationSelect'
import { Copyable } from '@/ui/Copyable'
import { Form } from '@/ui/Form'
import { Loaded } from '@/ui/Loaded'
import { Notice } from '@/ui/Notice'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { permissionsQuery } from './queries'

const DAY_MS = 86_400_000

const lifetimes = [
  { value: '7', label: 'In 7 days' },
  { value: '90', label: 'In 90 days' },
  { value: '365', label: 'In a year' },
  { value: '', label: 'Never' },
]

export function CreateToken({ firstOrganization, onClose }: { firstOrganization: Organization; onClose: () => void }) {
  useReturnFocus()
  const client = useQueryClient()
  const permissions = useQuery(permissionsQuery)
  const [name, setName] = useState('')
  const [organization, setOrganization] = useState(firstOrganization)
  const [granted, setGranted] = useState<string[]>([])
  const [days, setDays] = useState('90')
  const create = useMutation({
    mutationFn: () => {
      const expires_on = days ? new Date(Date.now() + Number(days) * DAY_MS).toISOString() : undefined
      const resources = { [`com.cloudflare.api.account.${organization.id}`]: '*' }
      const policy = { effect: 'allow', permission_groups: granted.map((id) => ({ id })), resources } as const
      return result(api.POST('/user/tokens', { body: { name, expires_on, policies: [policy] } }))
    },
    onSuccess: () => client.invalidateQueries({ queryKey: ['tokens'] }),
    // The answer holds the secret, which must not outlast this dialog.
    gcTime: 0,
  })
  const errors = formErrors(create.error, ['/name'])
  return (
    <Modal opened size="lg" title="Create an API token" closeOnClickOutside={false} onClose={onClose}>
      {create.data ? (
        <Secret value={create.data.value} onDone={onClose} />
      ) : (
        <Form onSubmit={() => create.mutate()} busy={create.isPending} refusal={create.error}>
          <Stack>
            <TextInput
              data-autofocus
              label="Name"
              placeholder="What will use it, such as certbot"
              required
              withAsterisk={false}
              value={name}
              error={errors.fields['/name']}
              onChange={(event) => setName(event.currentTarget.value)}
            />
            <OrganizationSelect value={organization} onChange={setOrganization} />
            <Checkbox.Group label="Permissions" value={granted} onChange={setGranted}>
              <Loaded query={permissions} what="permissions">
                {(groups) => (
                  <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="xs" mt={4}>
                    {groups.map((group) => (
                      <Checkbox key={group.id} value={group.id} label={group.name} />
                    ))}
                  </SimpleGrid>
                )}
              </Loaded>
            </Checkbox.Group>
            <NativeSelect
              label="Expires"
              data={lifetimes}
              value={days}
              onChange={(event) => setDays(event.currentTarget.value)}
            />
            {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={onClose}>
                Cancel
              </Button>
              <Button type="submit" disabled={granted.length === 0} loading={create.isPending}>
                Create token
              </Button>
            </Group>
          </Stack>
        </Form>
      )}
    </Modal>
  )
}

function Secret({ value, onDone }: { value: string; onDone: () => void }) {
  return (
    <Stack>
      <Notice tone="good" title="Copy the token now">
        Selvedge keeps only its hash, so it cannot be shown again.
      </Notice>
      <Copyable label="token" text={value} />
      <Copyable label="shell command" text={`export SELVEDGE_TOKEN=${shellWord(value)}`} />
      <Button autoFocus ml="auto" onClick={onDone}>
        Done
      </Button>
    </Stack>
  )
}
