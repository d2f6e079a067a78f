import { Button, Group } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Member } from '@/api/types'
import { useUser } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { FormDialog } from '@/ui/FormDialog'
import { Notice } from '@/ui/Notice'
import { showFailure } from '@/ui/toasts'

import { DeliveryChoice, deliverySummary, IssuedLink } from './delivery'
import { memberPath, readMember } from './queries'
import { termsOf } from './terms'
import { checkedBody, pointersOf, TermsFields } from './TermsFields'

export function MemberActions({ member }: { member: Member }) {
  const accountId = useOrganization().id
  const isOwn = useUser().id === member.user.id
  const [dialog, open] = useState<'reissue' | 'remove'>()
  const close = () => open(undefined)
  const editing = useMutation({
    mutationFn: () => readMember(accountId, member.id),
    onError: showFailure(`Could not open ${member.email}`),
  })
  const isInvitation = member.status === 'pending'
  const action = (name: string, onClick: () => void, color?: string) => (
    <Button size="xs" variant="default" c={color} aria-label={`${name} ${member.email}`} onClick={onClick}>
      {name}
    </Button>
  )
  return (
    <Group gap="xs">
      {isInvitation && action('Reissue', () => open('reissue'))}
      {!member.is_operator_visit && action('Edit', () => editing.mutate())}
      {!isOwn && action(isInvitation ? 'Withdraw' : 'Remove', () => open('remove'), 'var(--bad)')}
      {editing.data && (
        <Edit member={editing.data.result} etag={editing.data.etag} isOwn={isOwn} onClose={editing.reset} />
      )}
      {dialog === 'reissue' && <Reissue member={member} onClose={close} />}
      {dialog === 'remove' && <Remove member={member} onClose={close} />}
    </Group>
  )
}

interface Props {
  member: Member
  onClose: () => void
}

function Edit({ member, etag, isOwn, onClose }: Props & { etag?: string; isOwn: boolean }) {
  const request = { params: memberPath(useOrganization().id, member.id), headers: { 'If-Match': etag } }
  const [terms, setTerms] = useState(termsOf(member))
  const save = useWrite({
    send: async () =>
      result(api.PUT('/accounts/{account_id}/members/{member_id}', { ...request, body: checkedBody(terms) })),
    summary: () => `Saved the access of ${member.email}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, pointersOf(terms))
  return (
    <FormDialog
      title={`Edit ${member.email}`}
      action="Save"
      size="lg"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {isOwn && <Notice tone="warning">This is you. What you give up here, only another member can give back.</Notice>}
      <TermsFields terms={terms} errors={errors} onChange={setTerms} />
    </FormDialog>
  )
}

function Reissue({ member, onClose }: Props) {
  const params = memberPath(useOrganization().id, member.id)
  const [byMail, setByMail] = useState(true)
  const save = useWrite({
    send: () =>
      result(
        api.POST('/accounts/{account_id}/members/{member_id}/invitation', { params, body: { send_mail: byMail } }),
      ),
    summary: deliverySummary,
    onSaved: ({ invitation_link }) => invitation_link ?? onClose(),
  })
  if (save.data) return <IssuedLink invited={save.data} onClose={onClose} />
  return (
    <FormDialog
      title={`Invite ${member.email} again`}
      action="Reissue invitation"
      save={save}
      problem={save.error?.message}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      The new link has a new lifetime, and the old one stops working.
      <DeliveryChoice byMail={byMail} onChange={setByMail} />
    </FormDialog>
  )
}

function Remove({ member: { id, email, status }, onClose }: Props) {
  const params = memberPath(useOrganization().id, id)
  const isInvitation = status === 'pending'
  const save = useWrite({
    send: () => result(api.DELETE('/accounts/{account_id}/members/{member_id}', { params })),
    summary: () => (isInvitation ? `Withdrew the invitation of ${email}` : `Removed ${email}`),
  })
  return isInvitation ? (
    <Confirm title={`Withdraw the invitation of ${email}?`} action="Withdraw invitation" save={save} onClose={onClose}>
      Its link stops working at once.
    </Confirm>
  ) : (
    <Confirm title={`Remove ${email}?`} action="Remove member" save={save} onClose={onClose}>
      They and their own API tokens lose access to this organization at once. What they did stays in the audit log.
    </Confirm>
  )
}
