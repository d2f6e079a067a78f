import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { History } from 'lucide-react'
import { useState } from 'react'

import type { Zone } from '@/api/types'
import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'

import { ChangeRow } from './ChangeRow'
import { zoneChangesQuery } from './queries'

const help = (
  <>
    <p>
      Every write, from this dashboard or from the API, is one change. Its receipt counts the edges that have confirmed
      serving it, and the time from saving to their confirmation.
    </p>
    <p>
      Scripts get the same receipt: send <code>Prefer: wait=5</code> with a write, and read <code>Selvedge-Live</code>{' '}
      in the answer.
    </p>
  </>
)

export function RecentChanges({ zone }: { zone: Zone }) {
  const [page, setPage] = useState(1)
  const changes = useQuery({ ...zoneChangesQuery(zone, page), refetchInterval: 5000 })
  return (
    <Module
      title="Recent changes"
      description="Who changed what, and how soon the edges served it."
      help={help}
      api={[{ title: 'List changes', path: `/accounts/${zone.account.id}/changes`, query: { 'zone.id': zone.id } }]}
    >
      <PagedRows
        query={changes}
        noun="change"
        row={(change) => (
          <ChangeRow change={change}>
            <Link to="/zones/$zoneId/history" params={{ zoneId: zone.id }} search={{ change: change.id }}>
              {change.summary}
            </Link>
          </ChangeRow>
        )}
        onPage={setPage}
        empty={
          <Empty icon={History} title="No changes yet">
            Each change to this site will be listed here with its receipt.
          </Empty>
        }
      />
    </Module>
  )
}
