import { Button, Group, Input, Switch, TextInput } from '@mantine/core'
import { useSuspenseQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import type { Token } from '@/api/types'
import { endOfDay, localDay } from '@/features/members/terms'
import { useUser } from '@/features/organizations/queries'
import { useCurrentOrganization } from '@/features/organizations/useOrganization'
import { FormDialog } from '@/ui/FormDialog'

import { bodyOf, type Draft, draftOf, templates, USER } from './draft'
import { wholeOf } from './places'
import { groupsQuery, type Owner } from './queries'
import { SecretDialog, useTokenWrite } from './Secret'
import { Conditions, pointersOf, Policies, RecordLimits } from './TokenFields'

const DEFAULT_LIFETIME_MS = 90 * 86_400_000

const blankDraft = (places: string[]): Draft => ({
  name: '',
  policies: [{ effect: 'allow', groupIds: [], places }],
  limits: [],
  allowedRanges: '',
  deniedRanges: '',
  notBefore: null,
  expiresOn: endOfDay(localDay(new Date(Date.now() + DEFAULT_LIFETIME_MS))),
  isDisabled: false,
})

interface Props {
  owner: Owner
  /** Without one, the dialog creates a token. */
  version?: { result: Token; etag?: string }
  onClose: () => void
}

export function TokenDialog({ owner, version, onClose }: Props) {
  const token = version?.result
  const { is_operator } = useUser()
  const accountId = useCurrentOrganization()?.id
  const groups = useSuspenseQuery(groupsQuery).data.filter(({ key, scopes }) =>
    owner.accountId ? !scopes.includes(USER) : is_operator || key !== 'platform:operate',
  )
  const [draft, setDraft] = useState(() => (token ? draftOf(token) : blankDraft(accountId ? [wholeOf(accountId)] : [])))
  const change = (changed: Partial<Draft>) => setDraft({ ...draft, ...changed })
  const save = useTokenWrite(async () => {
    if (!token) return (await owner.create(bodyOf(draft))).value
    const { status, ...body } = bodyOf(draft)
    // "Expired" hides whether it is also disabled, and only the switch may change that.
    const isUntouched = draft.isDisabled === (token.status === 'disabled')
    await owner.one(token.id).save(isUntouched ? body : { ...body, status }, version.etag)
    onClose()
    return undefined
  })
  if (save.data) return <SecretDialog title={`Created ${draft.name}`} secret={save.data} onClose={onClose} />

  const errors = formErrors(save.error, pointersOf(draft))
  const fields = { draft, errors, onChange: change }
  const startFrom = ({ name, grants, limits = [] }: (typeof templates)[number]) => {
    const groupIds = groups.filter(grants).map(({ id }) => id)
    const isNamed = draft.name !== '' && !templates.some((template) => template.name === draft.name)
    const places = draft.policies[0]?.places ?? []
    change({ name: isNamed ? draft.name : name, limits, policies: [{ effect: 'allow', groupIds, places }] })
  }
  return (
    <FormDialog
      title={token ? `Edit ${token.name}` : 'Create an API token'}
      action={token ? 'Save token' : 'Create token'}
      size="44rem"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Name"
        placeholder="What will use it, such as certbot"
        required
        withAsterisk={false}
        value={draft.name}
        error={errors.fields['/name']}
        onChange={(event) => change({ name: event.currentTarget.value })}
      />
      {!token && (
        <Input.Wrapper label="Start from a template" labelElement="div">
          <Group gap={6} mt={2}>
            {templates.map((template) => (
              <Button key={template.name} size="xs" variant="default" onClick={() => startFrom(template)}>
                {template.name}
              </Button>
            ))}
          </Group>
        </Input.Wrapper>
      )}
      <Policies {...fields} accountId={owner.accountId} groups={groups} />
      <RecordLimits {...fields} />
      <Conditions {...fields} />
      {token && (
        <Switch
          label="Disabled"
          description="It is refused until you switch this off again."
          checked={draft.isDisabled}
          onChange={(event) => change({ isDisabled: event.currentTarget.checked })}
        />
      )}
    </FormDialog>
  )
}
