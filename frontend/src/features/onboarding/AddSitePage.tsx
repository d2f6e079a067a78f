import { Button, Group, TextInput } from '@mantine/core'
import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { ArrowRight, Building2 } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Organization, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { platformQuery } from '@/features/fleet/queries'
import { OrganizationSelect } from '@/features/organizations/OrganizationSelect'
import { organizationsQuery } from '@/features/organizations/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { Empty } from '@/ui/Empty'
import { Form } from '@/ui/Form'
import { verbatim } from '@/ui/inputs'
import { Module, ModuleBody } from '@/ui/Module'
import { typedDomain } from '@/ui/names'
import { Notice } from '@/ui/Notice'

import { StepPage } from './StepPage'

const help = (
  <p>
    Give the domain as you registered it, such as <code>example.com</code>; names like <code>www</code> are records
    inside it. A subdomain works too, if you can delegate it. Names in any script are welcome.
  </p>
)

export function AddSitePage() {
  const [first] = useSuspenseQuery(organizationsQuery()).data
  if (!first) {
    return (
      <Empty icon={Building2} title="You are in no organization" fillsPage>
        Every site belongs to an organization. Ask the operator to add you to one.
      </Empty>
    )
  }
  return (
    <StepPage step="Domain" description="Nothing changes for your visitors until you switch name servers.">
      <DomainForm firstOrganization={first} />
    </StepPage>
  )
}

function DomainForm({ firstOrganization }: { firstOrganization: Organization }) {
  const [name, setName] = useState('')
  const [organization, setOrganization] = useState(firstOrganization)
  const platform = useQuery(platformQuery)
  const navigate = useNavigate()
  const draft = { name: typedDomain(name), account: { id: organization.id } }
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
          <OrganizationSelect
            size="md"
            description="Its members will be able to manage the site."
            value={organization}
            error={errors.fields['/account']}
            onChange={setOrganization}
          />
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
