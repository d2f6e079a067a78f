import { Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'
import { useState } from 'react'

import { Diffs } from '@/features/history/Diffs'
import { Loading } from '@/features/history/Loading'
import { list, moment } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Pager } from '@/ui/Pager'
import { Status } from '@/ui/Status'

import { Decision } from './Decision'
import { DraftActions, Steps } from './Draft'
import { authorOf, looks, titleOf } from './looks'
import { type Proposal, proposalQuery, proposedEditsQuery } from './queries'

const help = (
  <p>
    Exactly these edits are made, all together or not at all. If anything that they touch has changed in the meantime,
    nothing is overwritten, and the change must be made anew.
  </p>
)

export function ProposalPage() {
  const { accountId, proposalId } = useParams({ from: '/signed-in/organizations/$accountId/approvals/$proposalId' })
  const query = useQuery(proposalQuery(accountId, proposalId))
  const path = `/accounts/${accountId}/proposals/${proposalId}`
  return (
    <Loaded query={query} what="the change">
      {({ result: proposal, etag }) => (
        <Stack gap="lg">
          <Module
            title={titleOf(proposal)}
            description={`${proposal.zone?.name ?? 'The organization'} · ${authorOf(proposal)} · ${moment(new Date(proposal.created_on))}`}
            control={<Status {...looks[proposal.status]} />}
            help={help}
            api={[{ title: 'Read its diff', path: `${path}/edits` }]}
          >
            <Review accountId={accountId} proposal={proposal} etag={etag} />
          </Module>
          {proposal.status === 'draft' && <Steps accountId={accountId} draft={proposal} />}
        </Stack>
      )}
    </Loaded>
  )
}

/** Nothing can be published or approved before its diff is on show. */
function Review({ accountId, proposal, etag }: { accountId: string; proposal: Proposal; etag?: string }) {
  const [page, setPage] = useState(1)
  const edits = useQuery(proposedEditsQuery(accountId, proposal, page))
  const isShown = edits.isSuccess
  return (
    <ModuleBody gap="sm">
      <Loading query={edits} what="the edits" />
      {edits.data && <Diffs edits={edits.data.result} />}
      {edits.data && (page > 1 || edits.data.result_info.total_pages > 1) && (
        <Pager info={edits.data.result_info} noun="edit" onChange={setPage} />
      )}
      {factsOf(proposal).map((fact) => (
        <Text key={fact} size="sm" c="dimmed" style={{ overflowWrap: 'anywhere' }}>
          {fact}
        </Text>
      ))}
      <Group justify="flex-end" gap="xs">
        {proposal.status === 'draft' && <DraftActions {...{ accountId, etag, isShown }} draft={proposal} />}
        {proposal.status === 'awaiting_approval' && <Decision {...{ accountId, proposal, isShown }} />}
      </Group>
    </ModuleBody>
  )
}

function factsOf({ status, approvals, approvals_needed, closed_by, reason, expires_on }: Proposal): string[] {
  const facts = approvals.length > 0 ? [`Approved by ${list(approvals.map(({ email }) => email))}.`] : []
  if (status === 'rejected') facts.push(`Rejected by ${closed_by}${reason ? `: ${reason}` : '.'}`)
  if (status !== 'awaiting_approval') return facts
  if (approvals_needed > 1) facts.push('Its author is not an approver, so it needs two approvals.')
  return [...facts, `It expires on ${moment(new Date(expires_on))}.`]
}
