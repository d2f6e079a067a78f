import { GitCommitVertical } from 'lucide-react'
import type { ReactNode } from 'react'

import type { Change } from '@/api/types'
import { Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import { progressOf } from './progress'

interface Props {
  change: Change
  /** For a list of several sites' changes. */
  namesSite?: boolean
  /** Its summary, as a link. */
  children: ReactNode
}

export const authorOf = (change: Change) => change.actor.email || (change.actor.token_id ? 'An API token' : 'Selvedge')

export function ChangeRow({ change, namesSite = false, children }: Props) {
  const { tone, label, exceptions } = progressOf(change)
  return (
    <Row
      icon={<GitCommitVertical size={17} />}
      title={children}
      detail={
        <>
          {namesSite && change.zone && `${change.zone.name} · `}
          {authorOf(change)} · <TimeAgo time={change.created_on} />
          {tone === 'bad' && exceptions.map((line) => <div key={line}>{line}</div>)}
        </>
      }
      aside={<Status tone={tone} label={label} />}
    />
  )
}
