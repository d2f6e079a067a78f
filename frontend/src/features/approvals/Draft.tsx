import { Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useNavigate } from '@tanstack/react-router'
import { Layers } from 'lucide-react'

import { answer, api, result } from '@/api/client'
import { setStaging } from '@/api/staging'
import { useSave } from '@/features/changes/useSave'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { NoRows, Row, Rows } from '@/ui/Rows'
import { showFailure } from '@/ui/toasts'

import { PROPOSAL, type Proposal, proposalPath } from './queries'

interface Props {
  accountId: string
  draft: Proposal
}

export function DraftActions({ accountId, draft, etag, isShown }: Props & { etag?: string; isShown: boolean }) {
  const params = proposalPath(accountId, draft.id)
  const zoneId = draft.zone?.id ?? ''
  const navigate = useNavigate()
  const [isDiscarding, discarding] = useDisclosure()
  const toSite = () => navigate({ to: '/zones/$zoneId', params: { zoneId } })
  const end = async ({ status }: Proposal) => {
    if (status !== 'awaiting_approval')
      await navigate({ to: '/organizations/$accountId/approvals', params: { accountId } })
    setStaging(zoneId, undefined)
  }
  const publish = useSave({
    organization: { id: accountId },
    send: () => answer(api.POST(`${PROPOSAL}/publish`, { params, headers: { 'If-Match': etag } })),
    summary: ({ status, summary }) => (status === 'applied' ? summary : 'Sent for approval. It is not live yet.'),
    onSaved: end,
    onError: showFailure('Not published'),
  })
  const discard = useWrite({
    send: () => result(api.DELETE(PROPOSAL, { params })),
    summary: () => 'Discarded the draft',
    onSaved: end,
  })
  const resume = () => {
    setStaging(zoneId, { accountId, draftId: draft.id })
    void toSite()
  }
  return (
    <>
      <Button variant="default" c="var(--bad)" onClick={discarding.open}>
        Discard
      </Button>
      <Button variant="default" onClick={resume}>
        Stage more
      </Button>
      <Button disabled={!isShown || !draft.summary} loading={publish.isPending} onClick={() => publish.mutate()}>
        Publish as one change
      </Button>
      {isDiscarding && (
        <Confirm title="Discard this draft?" action="Discard" save={discard} onClose={discarding.close}>
          Its steps are lost. The site stays as it is.
        </Confirm>
      )}
    </>
  )
}

export function Steps({ accountId, draft }: Props) {
  const remove = useWrite({
    send: (step: number) =>
      result(api.POST(`${PROPOSAL}/unstage`, { params: proposalPath(accountId, draft.id), body: { step } })),
    summary: () => 'Removed the step',
    failure: 'Could not remove the step',
  })
  const path = `/accounts/${accountId}/proposals/${draft.id}`
  return (
    <Module
      title="Steps"
      description="What you saved while staging, in order."
      help={<p>If somebody has changed what a step touches, remove that step and stage it again.</p>}
      api={[{ title: 'Publish the draft', method: 'POST', path: `${path}/publish` }]}
    >
      {draft.steps.length === 0 ? (
        <NoRows>Nothing is staged yet.</NoRows>
      ) : (
        <Rows label="Steps">
          {draft.steps.map(({ number, summary }) => (
            <Row
              key={number}
              icon={<Layers size={17} />}
              title={summary}
              aside={<RowButton verb="Remove" subject={summary} onClick={() => remove.mutate(number)} />}
            />
          ))}
        </Rows>
      )}
    </Module>
  )
}
