import { Group, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Milestone } from 'lucide-react'

import { api, result } from '@/api/client'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { number, some } from '@/ui/format'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { Status, type StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import { isOpen, type Rollout, ROLLOUTS, type Stage, subjects } from './queries'

const statuses: Record<Rollout['status'], StatusLook> = {
  queued: { tone: 'neutral', label: 'Queued' },
  running: { tone: 'info', label: 'Running' },
  promoted: { tone: 'good', label: 'Promoted' },
  reverted: { tone: 'bad', label: 'Reverted' },
  superseded: { tone: 'neutral', label: 'Superseded' },
}

const measures: Record<string, string> = {
  errors: 'requests failed',
  blocks: 'requests blocked or challenged',
  dns_failures: 'DNS replies failed',
}

function describe({ edges, findings }: Stage) {
  const figures = findings.map(
    ({ measure, count, total, limit }) =>
      `${number(count)} of ${number(total)} ${measures[measure] ?? measure} (limit ${limit.toFixed(1)}%)`,
  )
  return [some(edges, 5), ...figures].join(' · ')
}

export function RolloutRow({ rollout }: { rollout: Rollout }) {
  return (
    <Row
      icon={<Milestone size={17} />}
      title={subjects[rollout.subject]}
      detail={
        <>
          {rollout.summary} · <TimeAgo time={rollout.created_on} />
          <Text inherit c={rollout.status === 'reverted' ? 'var(--bad)' : undefined}>
            {rollout.reason}
          </Text>
          {rollout.stages.map((stage, index) => (
            <div key={stage.began_on}>
              Stage {index + 1}: {describe(stage)}
            </div>
          ))}
        </>
      }
      aside={
        <Group gap="xs">
          <Status {...statuses[rollout.status]} />
          {rollout.candidate && <Decisions rollout={rollout} />}
        </Group>
      }
    />
  )
}

function Decisions({ rollout }: { rollout: Rollout }) {
  const [isConfirming, confirmation] = useDisclosure()
  const subject = subjects[rollout.subject]
  const params = { path: { rollout_id: rollout.id } }
  const promote = useWrite({
    send: () => result(api.POST(`${ROLLOUTS}/{rollout_id}/promote`, { params })),
    summary: () => `Promoted: ${subject}`,
    onSaved: confirmation.close,
  })
  const revert = useWrite({
    send: () => result(api.POST(`${ROLLOUTS}/{rollout_id}/revert`, { params })),
    summary: () => `Reverted: ${subject}`,
    failure: 'Could not revert it',
  })
  const retry = useWrite({
    send: () => result(api.POST(`${ROLLOUTS}/{rollout_id}/retry`, { params })),
    summary: () => `Trying again: ${subject}`,
    failure: 'Could not try it again',
  })
  const [verb, write] = isOpen(rollout) ? (['Revert', revert] as const) : (['Retry', retry] as const)
  return (
    <>
      <RowButton verb={verb} subject={subject} loading={write.isPending} onClick={() => write.mutate()} />
      <RowButton verb="Promote" subject={subject} onClick={confirmation.open} />
      {isConfirming && (
        <Confirm title="Promote this candidate?" action="Promote" save={promote} onClose={confirmation.close}>
          Every edge gets it at once, and nothing takes it back by itself.
        </Confirm>
      )}
    </>
  )
}
