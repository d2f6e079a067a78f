import { Button, TextInput } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { KeyRound } from 'lucide-react'
import { useState } from 'react'

import { answer, api, result } from '@/api/client'
import { signOptions } from '@/features/accounts/webauthn'
import { useSave } from '@/features/changes/useSave'
import { useUser } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { FormDialog } from '@/ui/FormDialog'
import { Locked } from '@/ui/Locked'
import { showFailure } from '@/ui/toasts'

import { PROPOSAL, type Proposal, proposalPath } from './queries'

interface Props {
  accountId: string
  proposal: Proposal
}

/** The buttons under a change that awaits approval. */
export function Decision({ accountId, proposal, isShown }: Props & { isShown: boolean }) {
  const params = proposalPath(accountId, proposal.id)
  const { email } = useUser()
  const [isRejecting, rejecting] = useDisclosure()
  const approve = useSave({
    organization: { id: accountId },
    send: async () => {
      const credential = await signOptions(() => result(api.POST(`${PROPOSAL}/challenge`, { params })))
      return answer(api.POST(`${PROPOSAL}/approve`, { params, body: { credential } }))
    },
    summary: ({ status, summary }) => (status === 'applied' ? summary : 'Approved. It needs one more approval.'),
    onError: showFailure('Not approved'),
  })
  const withdraw = useWrite({
    send: () => result(api.DELETE(PROPOSAL, { params })),
    summary: () => 'Withdrew the change',
    failure: 'Could not withdraw it',
  })
  const hasApproved = proposal.approvals.some((approval) => approval.email === email)
  return (
    <>
      {proposal.obstacle && <Locked>{proposal.obstacle}</Locked>}
      {proposal.may_withdraw && (
        <Button variant="default" loading={withdraw.isPending} onClick={() => withdraw.mutate()}>
          Withdraw
        </Button>
      )}
      {!proposal.obstacle && (
        <>
          <Button variant="default" onClick={rejecting.open}>
            Reject
          </Button>
          <Button
            leftSection={<KeyRound size={16} />}
            disabled={!isShown || hasApproved}
            loading={approve.isPending}
            onClick={() => approve.mutate()}
          >
            Approve with your key
          </Button>
        </>
      )}
      {isRejecting && <Rejection accountId={accountId} proposal={proposal} onClose={rejecting.close} />}
    </>
  )
}

function Rejection({ accountId, proposal, onClose }: Props & { onClose: () => void }) {
  const [reason, setReason] = useState('')
  const params = proposalPath(accountId, proposal.id)
  const save = useWrite({
    send: () => result(api.POST(`${PROPOSAL}/reject`, { params, body: { reason } })),
    summary: () => 'Rejected the change',
    onSaved: onClose,
  })
  return (
    <FormDialog
      title="Reject this change?"
      action="Reject"
      save={save}
      problem={save.error?.message}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Reason"
        description="Its author will see it."
        maxLength={500}
        value={reason}
        onChange={(event) => setReason(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
