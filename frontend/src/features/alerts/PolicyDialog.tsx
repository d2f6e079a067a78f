import { Checkbox, MultiSelect, NativeSelect, Stack, TagsInput, TextInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { may } from '@/api/permissions'
import { poolsQuery } from '@/features/balancing/queries'
import { useSave } from '@/features/changes/useSave'
import { everyMemberQuery } from '@/features/members/queries'
import { useUser } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { zonesQuery } from '@/features/zones/queries'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { kindsQuery, POLICIES, POLICY, type Policy, webhooksQuery } from './queries'

const MOST_ZONES = 5000
const suggesting = { limit: 30, comboboxProps: { withinPortal: false } }

const idsOf = (destinations: { id: string }[]) => destinations.map(({ id }) => id)
const destinationsOf = (ids: string[]) => ids.map((id) => ({ id }))

interface Props {
  /** Without one, a policy is added. */
  policy?: Policy
  onClose: () => void
}

export function PolicyDialog({ policy, onClose }: Props) {
  const organization = useOrganization()
  const user = useUser()
  const kinds = useQuery(kindsQuery(organization.id)).data ?? []
  const webhooks = useQuery(webhooksQuery(organization.id)).data ?? []
  const members = useQuery({ ...everyMemberQuery(organization.id), enabled: may(organization, 'member:read') }).data
  const [draft, setDraft] = useState({
    name: policy?.name ?? '',
    enabled: policy?.enabled ?? true,
    type: policy?.alert_type ?? 'real_origin_monitoring',
    only: Object.values(policy?.filters ?? {}).flat(),
    emails: policy ? idsOf(policy.mechanisms.email) : user.email_verified ? [user.email] : [],
    webhookIds: idsOf(policy?.mechanisms.webhooks ?? []),
  })
  const set = (changed: Partial<typeof draft>) => setDraft({ ...draft, ...changed })
  const kind = kinds.find(({ type }) => type === draft.type)
  const body = {
    name: draft.name.trim() || (kind?.display_name ?? ''),
    enabled: draft.enabled,
    alert_type: draft.type,
    filters: kind?.filter === 'pool_id' ? { pool_id: draft.only } : { zones: draft.only },
    mechanisms: { email: destinationsOf(draft.emails), webhooks: destinationsOf(draft.webhookIds) },
  }
  const path = { account_id: organization.id }
  const save = useSave({
    organization,
    send: () =>
      policy
        ? answer(api.PUT(POLICY, { params: { path: { ...path, policy_id: policy.id } }, body }))
        : answer(api.POST(POLICIES, { params: { path }, body })),
    summary: ({ name }) => `${policy ? 'Changed' : 'Added'} the alert policy ${name}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/name', '/filters', '/mechanisms/email'])
  const choose = (value: string) => {
    const chosen = kinds.find(({ type }) => type === value)
    if (chosen) set({ type: chosen.type, only: chosen.filter === kind?.filter ? draft.only : [] })
  }
  return (
    <FormDialog
      size="lg"
      title={policy ? 'Edit a policy' : 'Add a policy'}
      action={policy ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <NativeSelect
        data-autofocus
        label="Alert on"
        description={kind?.description}
        data={kinds.map(({ type, display_name }) => ({ value: type, label: display_name }))}
        value={draft.type}
        onChange={(event) => choose(event.currentTarget.value)}
      />
      <Places
        arePools={kind?.filter === 'pool_id'}
        value={draft.only}
        error={errors.fields['/filters']}
        onChange={(only) => set({ only })}
      />
      <TagsInput
        {...verbatim}
        label="Mail to"
        description="Members, by their verified addresses."
        data={members?.map(({ email }) => email)}
        {...suggesting}
        splitChars={[',', ' ']}
        value={draft.emails}
        error={errors.fields['/mechanisms/email']}
        onChange={(emails) => set({ emails })}
      />
      {webhooks.length > 0 && (
        <Checkbox.Group label="Post to" value={draft.webhookIds} onChange={(webhookIds) => set({ webhookIds })}>
          <Stack gap="xs" mt={6}>
            {webhooks.map(({ id, name }) => (
              <Checkbox key={id} value={id} label={name} />
            ))}
          </Stack>
        </Checkbox.Group>
      )}
      <TextInput
        label="Name"
        placeholder={kind?.display_name}
        value={draft.name}
        error={errors.fields['/name']}
        onChange={(event) => set({ name: event.currentTarget.value })}
      />
      <Checkbox label="The policy is on" checked={draft.enabled} onChange={() => set({ enabled: !draft.enabled })} />
    </FormDialog>
  )
}

interface PlacesProps {
  arePools: boolean
  value: string[]
  error?: string
  onChange: (ids: string[]) => void
}

function Places({ arePools, ...input }: PlacesProps) {
  const { id: accountId } = useOrganization()
  const zones = useQuery({ ...zonesQuery({ accountId, perPage: MOST_ZONES }), enabled: !arePools }).data?.result
  const pools = useQuery({ ...poolsQuery(accountId), enabled: arePools }).data
  const places = (arePools ? pools : zones) ?? []
  return (
    <MultiSelect
      {...input}
      searchable
      label={arePools ? 'Pools' : 'Sites'}
      placeholder={input.value.length === 0 ? 'All, including those added later' : undefined}
      {...suggesting}
      data={places.map(({ id, name }) => ({ value: id, label: name }))}
    />
  )
}
