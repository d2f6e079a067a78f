import { TextInput } from '@mantine/core'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { accountPath } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { useWrite } from '@/features/organizations/useWrite'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { DeliveryChoice, deliverySummary, IssuedLink } from './delivery'
import { blankAssignment, type Terms } from './terms'
import { checkedBody, pointersOf, TermsFields, useOwnEnd } from './TermsFields'

export function InviteMember({ onClose }: { onClose: () => void }) {
  useReturnFocus()
  const organization = useOrganization()
  const endsOn = useOwnEnd()
  const [email, setEmail] = useState('')
  const [byMail, setByMail] = useState(true)
  const [terms, setTerms] = useState<Terms>({
    assignments: [blankAssignment],
    hasApiAccess: true,
    endsOn,
    daysUnused: null,
  })
  const save = useWrite({
    send: async () => {
      const body = { ...checkedBody(terms), email, send_mail: byMail }
      return result(api.POST('/accounts/{account_id}/members', { params: accountPath(organization.id), body }))
    },
    summary: deliverySummary,
    onSaved: ({ invitation_link }) => invitation_link ?? onClose(),
  })
  if (save.data) return <IssuedLink invited={save.data} onClose={onClose} />

  const errors = formErrors(save.error, ['/email', ...pointersOf(terms)])
  return (
    <FormDialog
      title={`Invite to ${organization.name}`}
      action="Invite"
      size="lg"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        {...verbatim}
        type="email"
        label="Email"
        placeholder="name@example.com"
        data-autofocus
        required
        withAsterisk={false}
        value={email}
        error={errors.fields['/email']}
        onChange={(event) => setEmail(event.currentTarget.value)}
      />
      <TermsFields terms={terms} errors={errors} onChange={setTerms} />
      <DeliveryChoice byMail={byMail} onChange={setByMail} />
    </FormDialog>
  )
}
