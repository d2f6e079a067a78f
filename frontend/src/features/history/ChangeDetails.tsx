import { Button, Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { History, Undo2 } from 'lucide-react'
import { useState } from 'react'

import type { Change } from '@/api/types'
import { authorOf } from '@/features/changes/ChangeRow'
import { progressOf } from '@/features/changes/progress'
import { changeQuery } from '@/features/changes/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { Pager } from '@/ui/Pager'
import { Status } from '@/ui/Status'

import { Diffs } from './Diffs'
import { Loading } from './Loading'
import { editsQuery, restoring, undoing } from './queries'
import { Reversal } from './Reversal'

interface Props {
  accountId: string
  changeId: string
  /** Called once the change is undone, or its site restored. */
  onDone?: () => void
}

const exactly = (time: string) => new Date(time).toLocaleString('en', { dateStyle: 'medium', timeStyle: 'medium' })

/** One change: who made it, where it is live, its diff, and the ways back. */
export function ChangeDetails({ accountId, changeId, onDone }: Props) {
  const [step, setStep] = useState<'undo' | 'restore'>()
  const query = useQuery(changeQuery(accountId, changeId))
  const change = query.data
  if (!change) return <Loading query={query} what="the change" />

  const onBack = () => setStep(undefined)
  const finish = () => {
    onBack()
    onDone?.()
  }
  const shared = { accountId, onBack, onDone: finish }
  if (step === 'undo') {
    return (
      <Reversal {...shared} way={undoing(accountId, changeId)}>
        Undoing <b>{change.summary}</b> makes these edits, as a new change.
      </Reversal>
    )
  }
  if (step === 'restore' && change.zone) {
    return (
      <Reversal {...shared} way={restoring(change.zone.id, changeId)}>
        These edits make <b>{change.zone.name}</b> what it was on <b>{exactly(change.created_on)}</b>. They are one new
        change, which can be undone.
      </Reversal>
    )
  }
  return (
    <Stack gap="sm">
      <Facts change={change} />
      {change.approval ? (
        <ButtonLink
          variant="default"
          to="/organizations/$accountId/approvals/$proposalId"
          params={{ accountId, proposalId: changeId }}
        >
          See what was asked for
        </ButtonLink>
      ) : (
        <Edits accountId={accountId} changeId={changeId} />
      )}
      {change.irreversible && (
        <Text size="sm" c="dimmed">
          This cannot be undone. {change.irreversible}
        </Text>
      )}
      <Group justify="flex-end" gap="xs">
        {change.zone && (
          <Button variant="default" leftSection={<History size={16} />} onClick={() => setStep('restore')}>
            Restore the site to here
          </Button>
        )}
        {!change.irreversible && (
          <Button leftSection={<Undo2 size={16} />} onClick={() => setStep('undo')}>
            Undo
          </Button>
        )}
      </Group>
    </Stack>
  )
}

function Facts({ change }: { change: Change }) {
  const { tone, label, exceptions } = progressOf(change)
  return (
    <div style={{ overflowWrap: 'anywhere' }}>
      <Group justify="space-between" gap="xs">
        <Text fw={600}>{change.summary}</Text>
        <Status tone={tone} label={label} />
      </Group>
      {[
        [change.zone?.name, authorOf(change), exactly(change.created_on)].filter(Boolean).join(' · '),
        ...exceptions,
      ].map((line) => (
        <Text key={line} size="sm" c="dimmed">
          {line}
        </Text>
      ))}
    </div>
  )
}

function Edits({ accountId, changeId }: Props) {
  const [page, setPage] = useState(1)
  const query = useQuery(editsQuery(accountId, changeId, page))
  if (!query.data) return <Loading query={query} what="the edits" />
  const { result, result_info } = query.data
  return (
    <Stack gap="sm">
      <Diffs edits={result} />
      {result_info.total_pages > 1 && <Pager info={result_info} noun="edit" onChange={setPage} />}
    </Stack>
  )
}
