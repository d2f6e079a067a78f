import { useQuery } from '@tanstack/react-query'
import { Bug } from 'lucide-react'

import { Copyable } from '@/ui/Copyable'
import { count } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { crashesQuery, type Edge } from './queries'

const help = (
  <p>
    The edge restarts a process that crashes, and operators get mail. A report holds the version, the role, the signal
    and a backtrace, and nothing from memory or requests, so it is safe to pass on.
  </p>
)

export function Crashes({ edge }: { edge: Edge }) {
  const { page, turnTo } = useListing('crashes')
  return (
    <Module
      title="Crashes"
      description="Those at one place in one build are counted together."
      help={help}
      api={[{ title: 'List crashes', path: `/operator/edges/${edge.id}/crashes` }]}
    >
      <PagedRows
        query={useQuery(crashesQuery(edge.id, page))}
        noun="crash report"
        row={(crash) => (
          <Row
            icon={<Bug size={17} />}
            title={`${crash.role}: ${crash.cause}`}
            detail={
              <>
                <TimeAgo time={crash.last_on} /> · Version {crash.version}, build {crash.build}
              </>
            }
            aside={<Status tone="warning" label={count(crash.count, 'time')} />}
          >
            {crash.backtrace.length > 0 && <Copyable label="backtrace" text={crash.backtrace.join('\n')} />}
          </Row>
        )}
        empty={<NoRows>None.</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}
