import { Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'

import { Notice, toneIcons } from '@/ui/Notice'
import type { Tone } from '@/ui/Status'

import { type EdgeCount, isComplete, progressOf, progressOfCount } from './progress'
import { changeQuery } from './queries'

const POLL_MS = 1000
const WITHHELD = 'The site’s records are not served until it is active.'

export interface Saved {
  /** What was done, such as "Added www". */
  summary: string
  /** Absent when the write changed nothing that edges serve. */
  change?: { id: string; accountId: string; live?: EdgeCount; isWithheld: boolean }
  warnings: string[]
}

export function Receipt({ summary, change, warnings }: Saved) {
  return (
    <Stack gap="xs">
      {change ? <EdgeReport summary={summary} {...change} /> : <Report tone="good" label={summary} />}
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          {warning}
        </Notice>
      ))}
    </Stack>
  )
}

/** Starts from the answer's own count of edges, then follows the change until all of them serve it. */
function EdgeReport({ summary, id, accountId, live, isWithheld }: NonNullable<Saved['change']> & { summary: string }) {
  const { data: change } = useQuery({
    ...changeQuery(accountId, id),
    refetchInterval: ({ state }) => {
      return (state.data && isComplete(state.data)) || state.error ? false : POLL_MS
    },
  })
  const progress = change ? progressOf(change) : live && progressOfCount(live)
  return (
    <Report tone={progress?.tone ?? 'neutral'} label={progress?.label ?? 'Saved'}>
      {[summary, ...(progress?.exceptions ?? []), ...(isWithheld ? [WITHHELD] : [])].map((line) => (
        <Text key={line} size="sm" c="dimmed">
          {line}
        </Text>
      ))}
    </Report>
  )
}

function Report({ tone, label, children }: { tone: Tone; label: string; children?: ReactNode }) {
  const Icon = toneIcons[tone]
  return (
    <Group gap={10} wrap="nowrap" align="flex-start" data-tone={tone}>
      <Icon size={22} color="var(--tone)" />
      <div style={{ minWidth: 0, overflowWrap: 'anywhere' }}>
        <Text fz={15} lh="22px" fw={600} c="var(--mantine-color-text)">
          {label}
        </Text>
        {children}
      </div>
    </Group>
  )
}
