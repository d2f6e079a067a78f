import { Modal } from '@mantine/core'
import type { UseQueryResult } from '@tanstack/react-query'
import { GitCommitVertical } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'

import { count, moment, number } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { pageOf, Pager } from '@/ui/Pager'
import { RowButton } from '@/ui/RowButton'
import { NoRows, Row, Rows } from '@/ui/Rows'

import classes from './Analytics.module.css'
import type { MarkedChange } from './queries'
import type { Subject } from './subject'
import type { View } from './view'

const ChangeDialog = lazy(async () => ({ default: (await import('@/features/history/ChangeDialog')).ChangeDialog }))

const PER_PAGE = 5

const help = (
  <p>
    These are the pins above the charts: each change that reached the edges, as far as your roles let you read it. A
    site’s charts also mark changes to its organization’s lists, pools and rules.
  </p>
)

interface Props {
  view: View
  changes: UseQueryResult<{ total: number; changes: MarkedChange[] }>
}

export function Changes({ view: { subject, period }, changes }: Props) {
  const [chosen, choose] = useState<string>()
  return (
    <Module
      title="Changes in this period"
      description="If a line jumps, look here first."
      help={help}
      api={[{ title: 'List the changes of a period', path: `${subject.path}/changes`, query: period }]}
    >
      <Loaded query={changes} what="the changes" rows={2}>
        {({ total, changes: listed }) => (
          <>
            {total === 0 && <NoRows>There were none that you may read.</NoRows>}
            {total > listed.length && (
              <NoRows>
                Only the newest {number(listed.length)} of {number(total)} are marked. Zoom in to see the others.
              </NoRows>
            )}
            {total > 0 && (
              <ChangeList key={JSON.stringify(period)} subject={subject} changes={listed} onChoose={choose} />
            )}
          </>
        )}
      </Loaded>
      {chosen && <Diff subject={subject} changeId={chosen} onClose={() => choose(undefined)} />}
    </Module>
  )
}

interface ListProps {
  subject: Subject
  changes: MarkedChange[]
}

/** A pin's changes: the diff of a single one, or else a list to choose from. */
export function ChangesDialog({ subject, changes, onClose }: ListProps & { onClose: () => void }) {
  const [chosen, choose] = useState(changes.length === 1 ? changes[0]?.id : undefined)
  if (chosen) {
    return (
      <Diff subject={subject} changeId={chosen} onClose={changes.length === 1 ? onClose : () => choose(undefined)} />
    )
  }
  return (
    <Modal opened size="46rem" title={`${count(changes.length, 'change')} around this time`} onClose={onClose}>
      <div className={classes.dialog}>
        <ChangeList subject={subject} changes={changes} onChoose={choose} />
      </div>
    </Modal>
  )
}

function Diff({ subject, ...dialog }: { subject: Subject; changeId: string; onClose: () => void }) {
  return (
    <Suspense>
      <ChangeDialog accountId={subject.ids.account_id} {...dialog} />
    </Suspense>
  )
}

function ChangeList({ subject, changes, onChoose }: ListProps & { onChoose: (changeId: string) => void }) {
  const [page, turnTo] = useState(1)
  const { items, info } = pageOf(changes, page, PER_PAGE)
  return (
    <>
      <Rows label="Changes">
        {items.map(({ id, summary, actor, zone, created_on }) => {
          const where = subject.zone && zone ? [] : [zone?.name ?? 'The organization']
          return (
            <Row
              key={id}
              icon={<GitCommitVertical size={17} />}
              title={summary}
              detail={[...where, actor.email || 'Selvedge', moment(new Date(created_on))].join(' · ')}
              aside={<RowButton verb="Show the diff" subject={`of ${summary}`} onClick={() => onChoose(id)} />}
            />
          )
        })}
      </Rows>
      <Pager info={info} noun="change" onChange={turnTo} />
    </>
  )
}
