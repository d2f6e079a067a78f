import { Box, Group, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { lazy, type ReactNode, Suspense } from 'react'

import { Notice } from '@/ui/Notice'
import { Report } from '@/ui/toasts'

import { type EdgeCount, isComplete, progressOf, progressOfCount } from './progress'
import { changeQuery } from './queries'

const UndoButton = lazy(async () => ({ default: (await import('@/features/history/UndoButton')).UndoButton }))

const POLL_MS = 1000
const WITHHELD = 'The site’s records are not served until it is active.'

export interface Saved {
  /** What was done, such as "Added www". */
  summary: string
  /** Absent when the write changed nothing that edges serve. The platform's changes have no account. */
  change?: { id: string; accountId?: string; live?: EdgeCount; isWithheld?: boolean }
  /** It went into a draft. */
  isStaged?: boolean
  warnings: string[]
  offer?: ReactNode
}

export function Receipt({ summary, change, isStaged, warnings, offer }: Saved) {
  if (isStaged) return <Report tone="info" title="Staged, not live" lines={[summary, ...warnings]} />
  return (
    <Stack gap="xs">
      {change ? <EdgeReport summary={summary} {...change} /> : <Report tone="good" title={summary} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
      {offer && <Box pl={32}>{offer}</Box>}
    </Stack>
  )
}

/** Starts from the answer's own count of edges, then follows the change until all of them serve it. */
function EdgeReport({ summary, id, accountId, live, isWithheld }: NonNullable<Saved['change']> & { summary: string }) {
  const { data: change } = useQuery({
    ...changeQuery(accountId ?? '', id),
    enabled: accountId !== undefined,
    refetchInterval: ({ state }) => {
      return (state.data && isComplete(state.data)) || state.error ? false : POLL_MS
    },
  })
  const progress = change ? progressOf(change) : live && progressOfCount(live)
  const lines = [summary, ...(progress?.exceptions ?? []), ...(isWithheld ? [WITHHELD] : [])]
  return (
    <Group justify="space-between" align="flex-start" wrap="nowrap" gap="xs">
      <Report tone={progress?.tone ?? 'neutral'} title={progress?.label ?? 'Saved'} lines={lines} />
      {accountId && change && !change.irreversible && (
        <Suspense>
          <UndoButton accountId={accountId} change={change} />
        </Suspense>
      )}
    </Group>
  )
}
