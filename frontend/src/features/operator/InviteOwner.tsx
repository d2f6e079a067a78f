import { TextInput } from '@mantine/core'
import { useInputState } from '@mantine/hooks'
import { useSuspenseQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { DeliveryChoice, IssuedLink } from '@/features/members/delivery'
import { accountPath } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { type HostedOrganization, settingsQuery } from './queries'

const needed = { required: true, withAsterisk: false }

/** Without an `existing` organization, it creates one. */
export function InviteOwner({ existing, onClose }: { existing?: HostedOrganization; onClose: () => void }) {
  const [name, setName] = useInputState('')
  const [email, setEmail] = useInputState(existing?.owner_invitation?.email ?? '')
  const [byMail, setByMail] = useState(useSuspenseQuery(settingsQuery).data.mail_server !== null)
  const body = { owner_email: email, send_mail: byMail }
  const save = useWrite({
    send: () =>
      result(
        existing
          ? api.POST('/operator/organizations/{account_id}/invitation', { params: accountPath(existing.id), body })
          : api.POST('/operator/organizations', { body: { ...body, name } }),
      ),
    summary: (saved) => `Invited ${email} to own ${saved.name}`,
    onSaved: (saved) => saved.invitation_link ?? onClose(),
  })
  if (save.data?.invitation_link) {
    const { invitation_link, owner_invitation } = save.data
    const invited = { email, invitation_link, invitation_expires_on: owner_invitation?.expires_on ?? null }
    return <IssuedLink invited={invited} onClose={onClose} />
  }
  const errors = formErrors(save.error, ['/name', '/owner_email'])
  return (
    <FormDialog
      title={existing ? `Invite the owner of ${existing.name}` : 'Create an organization'}
      action={existing ? 'Invite' : 'Create and invite'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {!existing && (
        <TextInput
          {...needed}
          data-autofocus
          label="Name"
          value={name}
          error={errors.fields['/name']}
          onChange={setName}
        />
      )}
      <TextInput
        {...needed}
        {...verbatim}
        data-autofocus
        type="email"
        label="Owner’s email"
        description={`They become its Super Administrator. ${existing ? 'The earlier link stops working.' : 'You do not become a member.'}`}
        value={email}
        error={errors.fields['/owner_email']}
        onChange={setEmail}
      />
      <DeliveryChoice byMail={byMail} onChange={setByMail} />
    </FormDialog>
  )
}
