/** Above every page of a site: what of it is not live yet. */

import { Box, Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'

import { hasStatus } from '@/api/errors'
import { setStaging, type Staging } from '@/api/staging'
import { ButtonLink } from '@/ui/ButtonLink'
import { count } from '@/ui/format'
import { Notice } from '@/ui/Notice'

import { proposalQuery, proposalsQuery } from './queries'
import { useStaging } from './useStaging'

/** It needs no more than ids, since a draft that no longer fits keeps the site itself from loading. */
export function SiteNotices({ zoneId, accountId }: { zoneId: string; accountId?: string }) {
  const staging = useStaging(zoneId)
  if (staging) return <StagingNotice zoneId={zoneId} {...staging} />
  return accountId && <WaitingNotice zoneId={zoneId} accountId={accountId} />
}

function StagingNotice({ zoneId, accountId, draftId }: Staging & { zoneId: string }) {
  const { data, error } = useQuery(proposalQuery(accountId, draftId))
  const draft = data?.result
  const hasEnded = hasStatus(error, 404) || (!!draft && draft.status !== 'draft')
  useEffect(() => {
    if (hasEnded) setStaging(zoneId, undefined)
  }, [hasEnded, zoneId])
  const actions = (
    <Group gap="xs">
      <Button size="xs" variant="default" onClick={() => setStaging(zoneId, undefined)}>
        Set aside
      </Button>
      <ButtonLink
        size="xs"
        to="/organizations/$accountId/approvals/$proposalId"
        params={{ accountId, proposalId: draftId }}
      >
        Review the draft
      </ButtonLink>
    </Group>
  )
  return (
    <Box mb="lg">
      <Notice tone="warning" title={`Staging: ${count(draft?.steps.length ?? 0, 'step')} so far`} action={actions}>
        You see the site as your draft would leave it, and what you save waits there until you publish it. Pools, lists,
        origin certificates and Undo are not staged.
      </Notice>
    </Box>
  )
}

function WaitingNotice({ zoneId, accountId }: { zoneId: string; accountId: string }) {
  const { data } = useQuery(proposalsQuery(accountId, { status: 'awaiting_approval', 'zone.id': zoneId, per_page: 1 }))
  const total = data?.result_info.total_count
  if (!total || data.result[0]?.zone?.id !== zoneId) return null
  const review = (
    <ButtonLink size="xs" variant="default" to="/organizations/$accountId/approvals" params={{ accountId }}>
      Review
    </ButtonLink>
  )
  return (
    <Box mb="lg">
      <Notice tone="info" action={review}>
        {count(total, 'change')} to this site {total === 1 ? 'waits' : 'wait'} for approval.
      </Notice>
    </Box>
  )
}
