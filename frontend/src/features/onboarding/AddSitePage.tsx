import { Button, Group, NativeSelect, Radio, Stack, TextInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { ArrowRight } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { platformQuery } from '@/features/fleet/queries'
import { Barred } from '@/features/organizations/Barred'
import { NoOrganization } from '@/features/organizations/NoOrganization'
import { useUser } from '@/features/organizations/queries'
import { useCurrentOrganization, withName } from '@/features/organizations/useOrganization'
import { ButtonLink } from '@/ui/ButtonLink'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { Module, ModuleBody } from '@/ui/Module'
import { typedDomain } from '@/ui/names'
import { NotAllowed } from '@/ui/NotAllowed'
import { Notice } from '@/ui/Notice'

import { StepPage } from './StepPage'

const help = (
  <p>
    Give the domain as you registered it, such as <code>example.com</code>; names like <code>www</code> are records
    inside it. A subdomain works too, if you can delegate it. Names in any script are welcome.
  </p>
)

export function AddSitePage() {
  const organization = useCurrentOrganization()
  if (!organization) return <NoOrganization fillsPage />
  if (organization.barred) return <Barred name={organization.name} reason={organization.barred.message} />
  if (!may(organization, 'zone:edit')) return <NotAllowed what={`adding sites to ${organization.name}`} />
  return (
    <StepPage step="Domain" description="Nothing changes for your visitors until the last step.">
      <DomainForm currentId={organization.id} />
    </StepPage>
  )
}

function DomainForm({ currentId }: { currentId: string }) {
  const [name, setName] = useState('')
  const [type, setType] = useState<Zone['type']>('full')
  const [accountId, setAccountId] = useState(currentId)
  const organizations = withName(useUser().organizations).filter((one) => may(one, 'zone:edit'))
  const platform = useQuery(platformQuery)
  const navigate = useNavigate()
  const draft = { name: typedDomain(name), type, account: { id: accountId } }
  const save = useSave<Zone>({
    zone: (created) => created,
    send: () => answer(api.POST('/zones', { body: draft })),
    summary: (created) => `Added ${created.ascii_name}`,
    onSaved: ({ id }) => navigate({ to: '/zones/$zoneId/setup', params: { zoneId: id }, replace: true }),
  })
  const errors = formErrors(save.error, ['/name', '/account'])
  return (
    <Module
      title="Name your site"
      description="Start with the domain that you want the edges to serve."
      help={help}
      api={[
        { title: 'Add a site', method: 'POST', path: '/zones', json: { ...draft, name: draft.name || 'example.com' } },
      ]}
    >
      <Form onSubmit={() => save.mutate()} busy={save.isPending} refusal={save.error}>
        <ModuleBody maw="36rem">
          <TextInput
            {...verbatim}
            label="Domain"
            placeholder="example.com"
            description={platform.data?.local && 'Names under .test, .example and .localhost are active at once here.'}
            size="md"
            inputMode="url"
            autoFocus
            required
            withAsterisk={false}
            value={name}
            error={errors.fields['/name']}
            onChange={(event) => setName(event.currentTarget.value)}
          />
          <NativeSelect
            label="Organization"
            data={organizations.map((one) => ({ value: one.id, label: one.name }))}
            size="md"
            description="Its members will be able to manage the site."
            value={accountId}
            error={errors.fields['/account']}
            onChange={(event) => setAccountId(event.currentTarget.value)}
          />
          <Radio.Group
            label="DNS"
            size="md"
            value={type}
            onChange={(value) => setType(value === 'partial' ? value : 'full')}
          >
            <Stack gap="sm" mt={6}>
              <Radio
                size="sm"
                value="full"
                label="Move it here"
                description="You switch the name servers, and Selvedge answers for the whole domain."
              />
              <Radio
                size="sm"
                value="partial"
                label="Keep my DNS host"
                description="You add a CNAME there for each host that the edges should serve."
              />
            </Stack>
          </Radio.Group>
          {errors.rest && <Notice tone="bad">{errors.rest}</Notice>}
          <Group gap="xs" mt={4}>
            <Button type="submit" loading={save.isPending} rightSection={<ArrowRight size={16} />}>
              Continue
            </Button>
            <ButtonLink to="/" variant="default">
              Cancel
            </ButtonLink>
          </Group>
        </ModuleBody>
      </Form>
    </Module>
  )
}
