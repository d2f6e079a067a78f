import { Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { GitPullRequestArrow } from 'lucide-react'
import type { ReactNode } from 'react'

import { may } from '@/api/permissions'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { authorOf, looks, titleOf } from './looks'
import { proposalsQuery, type Wanted } from './queries'
import { TwoPersonRule } from './TwoPersonRule'

const POLL_MS = 10_000

export function ApprovalsPage() {
  const organization = useOrganization()
  return (
    <Stack gap="lg">
      <Proposals
        status="awaiting_approval"
        title="Awaiting approval"
        description="Changes that are not live until a second person approves them."
        empty="Nothing is waiting."
      >
        An approver who could make the change themselves reads its diff, and approves it with their security key. A
        change that nobody approves within 7 days expires.
      </Proposals>
      <Proposals
        status="draft"
        title="Your drafts"
        description="Several changes to a site, staged to go live as one."
        empty="You have no drafts. To start one, open a site and choose “Stage several changes” at the top."
      >
        Only you see your drafts. Each step is checked when you stage it, and all of them again when you publish. A
        draft is kept for 30 days after its last step.
      </Proposals>
      {may(organization, 'member:read') && <TwoPersonRule />}
      <Proposals
        status="closed"
        title="Decided"
        description="What was approved, rejected or withdrawn, or has expired."
        empty="Nothing has been decided yet."
      >
        Each request and each decision is in the audit log too.
      </Proposals>
    </Stack>
  )
}

interface Props extends Pick<Wanted, 'status'> {
  title: string
  description: string
  empty: string
  /** The help. */
  children: ReactNode
}

function Proposals({ status, empty, children, ...heading }: Props) {
  const accountId = useOrganization().id
  const { page, turnTo } = useListing(`${status}_page`)
  const query = useQuery({ ...proposalsQuery(accountId, { status, page, per_page: 10 }), refetchInterval: POLL_MS })
  const calls = [{ title: 'List them', path: `/accounts/${accountId}/proposals`, query: { status } }]
  return (
    <Module {...heading} help={<p>{children}</p>} api={calls}>
      <PagedRows
        query={query}
        noun={status === 'draft' ? 'draft' : 'change'}
        onPage={turnTo}
        empty={<NoRows>{empty}</NoRows>}
        row={(proposal) => (
          <Row
            icon={<GitPullRequestArrow size={17} />}
            title={
              <Link
                to="/organizations/$accountId/approvals/$proposalId"
                params={{ accountId, proposalId: proposal.id }}
              >
                {titleOf(proposal)}
              </Link>
            }
            detail={
              <>
                {proposal.zone?.name ?? 'The organization'} · {authorOf(proposal)} ·{' '}
                <TimeAgo time={proposal.created_on} />
              </>
            }
            aside={<Status {...looks[proposal.status]} />}
          />
        )}
      />
    </Module>
  )
}
