import { Group, TextInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Link, useNavigate } from '@tanstack/react-router'
import { History } from 'lucide-react'

import type { ApiCall } from '@/api/curl'
import { ChangeRow } from '@/features/changes/ChangeRow'
import { Empty } from '@/ui/Empty'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { textParam } from '@/ui/search'
import { SearchBox } from '@/ui/SearchBox'
import { useListing } from '@/ui/useListing'

import { ChangeDialog } from './ChangeDialog'
import { historyFilter, historyQuery } from './queries'
import { readHistorySearch } from './search'

const help = (
  <>
    <p>
      <b>Undo</b> takes back one change and leaves later work alone. If a later change touched the same thing, it says
      so and overwrites nothing. <b>Restore</b> makes a whole site what it was just after a change.
    </p>
    <p>
      Both show a preview, are checked like any other change, and can be undone in their turn. Neither brings back a
      token, a member, a private key or a revoked certificate. You see the changes that your roles let you read.
    </p>
  </>
)

/** The end of a local day, which is the start of the next. */
function endOf(day: string | undefined) {
  const end = new Date(`${day}T24:00`)
  return /^2\d{3}-/.test(day ?? '') && !Number.isNaN(end.getTime()) ? end.toISOString() : undefined
}

/** Of one site or, without `zoneId`, of the whole organization. */
export function Changes({ accountId, zoneId }: { accountId: string; zoneId?: string }) {
  const { params, search, page, narrow, turnTo } = useListing()
  const navigate = useNavigate()
  const { change: openId } = readHistorySearch(params)
  const day = textParam(params.until)
  const wanted = { zoneId, search: search?.slice(0, 200), before: endOf(day), page }
  const changes = useQuery(historyQuery(accountId, wanted))
  const path = `/accounts/${accountId}/changes`
  const calls: ApiCall[] = [
    { title: 'List changes', path, query: historyFilter(wanted) },
    { title: 'Undo one', method: 'POST', path: `${path}/CHANGE_ID/undo` },
  ]
  if (zoneId) {
    calls.push({ title: 'Restore', method: 'POST', path: `/zones/${zoneId}/restore`, json: { change: 'CHANGE_ID' } })
  }
  const close = () => void navigate({ to: '.', search: (kept) => ({ ...kept, change: undefined }), resetScroll: false })
  return (
    <Module title="Changes" description="Open one to see what it did, and to go back." help={help} api={calls}>
      <ModuleBody>
        <Group gap="xs">
          <SearchBox label="Search by words or author" value={search} onChange={(text) => narrow({ search: text })} />
          <TextInput
            type="date"
            aria-label="Up to this day"
            leftSection="Up to"
            leftSectionWidth={56}
            leftSectionProps={{ style: { fontSize: 'var(--mantine-font-size-sm)' } }}
            defaultValue={day}
            onChange={(event) => narrow({ until: event.currentTarget.value || undefined })}
          />
        </Group>
      </ModuleBody>
      <PagedRows
        query={changes}
        noun="change"
        onPage={turnTo}
        row={(change) => (
          <ChangeRow change={change} namesSite={!zoneId}>
            <Link to="." search={(kept) => ({ ...kept, change: change.id })} resetScroll={false}>
              {change.summary}
            </Link>
          </ChangeRow>
        )}
        empty={
          <Empty icon={History} title="No changes to show">
            {(search ?? day) ? 'None matches these filters.' : 'There is none that your roles let you read.'}
          </Empty>
        }
      />
      {openId && <ChangeDialog accountId={accountId} changeId={openId} onClose={close} />}
    </Module>
  )
}
