import { Button, NativeSelect } from '@mantine/core'
import { useDisclosure, useInputState } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { may } from '@/api/permissions'
import { accountPath } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { useGuestRoles } from '@/features/roles/useGuestRoles'
import { list } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { accessQuery, consentTerms } from './queries'

const PATH = '/accounts/{account_id}/operator_access'

const durations = [
  { value: '1', label: '1 hour' },
  { value: '4', label: '4 hours' },
  { value: '24', label: '1 day' },
  { value: '168', label: '7 days' },
  { value: '720', label: '30 days' },
]

const help = (
  <p>
    In the dashboard and the API, the operator sees only your organization’s name and how many members and sites it has.
    With your consent, an operator can enter with one role, and shows among your members meanwhile. Entering, and every
    change, is in your audit log. Withdrawing takes effect on their next request.
  </p>
)

/** For an organization's settings. */
export function OperatorAccess() {
  const organization = useOrganization()
  const access = useQuery(accessQuery(organization.id))
  const [isAsking, dialog] = useDisclosure()
  const withdraw = useWrite({
    send: () => result(api.DELETE(PATH, { params: accountPath(organization.id) })),
    summary: () => 'Withdrew the operator’s access',
    failure: 'Could not withdraw it',
  })
  const path = `/accounts/${organization.id}/operator_access`
  const calls: ApiCall[] = [
    { title: 'Let the operator in', method: 'PUT', path, json: { role: 'ROLE_ID', hours: 4 } },
    { title: 'Withdraw', method: 'DELETE', path },
  ]
  const isOpen = !!access.data?.consent
  const control = access.data && may(organization, 'organization:edit') && (
    <Button variant="default" loading={withdraw.isPending} onClick={isOpen ? () => withdraw.mutate() : dialog.open}>
      {isOpen ? 'Withdraw' : 'Let the operator in'}
    </Button>
  )
  return (
    <Module
      title="Operator access"
      description="Whether those who run this platform may come in to help."
      control={control}
      help={help}
      api={calls}
    >
      <Loaded query={access} what="the operator’s access" rows={1}>
        {({ consent, visitors }) => (
          <ModuleBody>
            {consent ? (
              <Notice tone="warning" title={`The operator may enter ${consentTerms(consent)}`}>
                {consent.given_by && `Allowed by ${consent.given_by}. `}
                {visitors.length > 0 ? `Inside now: ${list(visitors)}.` : 'Nobody is inside now.'}
              </Notice>
            ) : (
              <Notice tone="good">The operator cannot enter.</Notice>
            )}
          </ModuleBody>
        )}
      </Loaded>
      {isAsking && <GiveConsent onClose={dialog.close} />}
    </Module>
  )
}

function GiveConsent({ onClose }: { onClose: () => void }) {
  const organization = useOrganization()
  const roles = useGuestRoles(organization)
  const [chosen, choose] = useInputState('')
  const [hours, setHours] = useInputState('4')
  const usual = roles.options.find(({ label }) => label === 'Administrator Read Only') ?? roles.options[0]
  const role = chosen || usual?.value
  const save = useWrite({
    send: () =>
      result(api.PUT(PATH, { params: accountPath(organization.id), body: { role: role ?? '', hours: Number(hours) } })),
    summary: () => 'The operator may now enter',
    onSaved: onClose,
  })
  return (
    <FormDialog
      title="Let the operator in"
      action="Allow"
      save={save}
      problem={(roles.error ?? save.error)?.message}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <NativeSelect
        data-autofocus
        required
        withAsterisk={false}
        label="Role"
        description="Never one that could let others in, or prolong the visit."
        data={roles.options}
        value={role}
        onChange={choose}
      />
      <NativeSelect label="For" data={durations} value={hours} onChange={setHours} />
    </FormDialog>
  )
}
