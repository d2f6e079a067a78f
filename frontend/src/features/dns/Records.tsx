import { Button, Group, NativeSelect } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Network, Plus, SearchX, Upload } from 'lucide-react'

import type { ApiCall } from '@/api/curl'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { Empty } from '@/ui/Empty'
import { Loaded } from '@/ui/Loaded'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { Pager } from '@/ui/Pager'
import { SearchBox } from '@/ui/SearchBox'
import { useListing } from '@/ui/useListing'

import { AddRecord } from './AddRecord'
import { ExportButton } from './ExportButton'
import { listQuery, readFilter, type RecordFilter } from './filter'
import { ImportDialog } from './ImportDialog'
import { recordsQuery } from './queries'
import { RecordTable } from './RecordTable'
import { typeNames } from './recordTypes'

const help = (
  <>
    <p>
      A <b>proxied</b> name is answered with the edges’ addresses. Its web traffic passes through them to the record’s
      own address, the origin, which stays hidden. Leave mail and other services that are not HTTP as <b>DNS only</b>.
    </p>
    <p>
      The <b>TTL</b> is how long resolvers may keep an answer. Auto is five minutes, or one minute for a proxied name.
      Search looks in names, contents, comments and tags. The site’s own SOA and NS records are managed for you.
    </p>
  </>
)

function apiCalls(zone: Zone, filter: RecordFilter): ApiCall[] {
  const path = `/zones/${zone.id}/dns_records`
  const json = { type: 'A', name: 'app', content: '203.0.113.10', proxied: true }
  return [
    { title: 'List these records', path, query: listQuery(filter) },
    { title: 'Add a record', method: 'POST', path, json },
    { title: 'Import a zone file', method: 'POST', path: `${path}/import`, upload: `${zone.ascii_name}.zone` },
    { title: 'Export all records', path: `${path}/export` },
  ]
}

export function Records({ zone }: { zone: Zone }) {
  const { params, narrow, turnTo } = useListing()
  const filter = readFilter(params)
  const records = useQuery(recordsQuery(zone, filter))
  const [isAdding, adding] = useDisclosure()
  const [isImporting, importing] = useDisclosure()
  const mayEdit = may(zone, 'dns_records:edit')
  const isFiltered = Boolean(filter.search ?? filter.type)
  const isZoneEmpty = !isFiltered && !records.isPlaceholderData && records.data?.result_info.total_count === 0
  return (
    <Module
      title="Records"
      description="Where each name leads, and which names pass through the proxy."
      control={
        <Group gap="xs" grow preventGrowOverflow={false} wrap="wrap" w={{ base: '100%', sm: 'auto' }}>
          {mayEdit && (
            <Button variant="default" leftSection={<Upload size={15} />} onClick={importing.open}>
              Import
            </Button>
          )}
          {!isZoneEmpty && <ExportButton zone={zone} />}
          {mayEdit && (
            <Button leftSection={<Plus size={16} />} aria-expanded={isAdding} onClick={adding.open}>
              Add record
            </Button>
          )}
        </Group>
      }
      help={help}
      api={apiCalls(zone, filter)}
    >
      {!mayEdit && (
        <ModuleBody>
          <Locked>
            Your roles let you see these records, but not change them. Ask for the DNS role if you need to.
          </Locked>
        </ModuleBody>
      )}
      {isImporting && <ImportDialog zone={zone} onClose={importing.close} />}
      {isAdding && <AddRecord zone={zone} onClose={adding.close} />}
      {!isZoneEmpty && (
        <ModuleBody pt={isAdding ? 'lg' : 0}>
          <Group gap="xs" role="search">
            <SearchBox label="Search records" value={filter.search} onChange={(search) => narrow({ search })} />
            <NativeSelect
              aria-label="Filter by type"
              data={[{ value: '', label: 'All types' }, ...new Set(typeNames.concat(filter.type ?? []))]}
              value={filter.type ?? ''}
              onChange={(event) => narrow({ type: event.currentTarget.value || undefined })}
            />
          </Group>
        </ModuleBody>
      )}
      <Loaded query={records} what="records" rows={5}>
        {({ result, result_info }) => (
          <>
            {isZoneEmpty && !isAdding && (
              <Empty icon={Network} title="No records yet">
                {mayEdit
                  ? 'Import a zone file from your present DNS host, or add the first record by hand.'
                  : 'They will be listed here.'}
              </Empty>
            )}
            {isFiltered && result_info.total_count === 0 && (
              <NoMatch onClear={() => narrow({ search: undefined, type: undefined })} />
            )}
            {result.length > 0 && <RecordTable zone={zone} records={result} sort={filter} onSort={narrow} />}
            <Pager info={result_info} noun="record" onChange={turnTo} />
          </>
        )}
      </Loaded>
    </Module>
  )
}

function NoMatch({ onClear }: { onClear: () => void }) {
  const clear = (
    <Button variant="default" onClick={onClear}>
      Show all records
    </Button>
  )
  return (
    <Empty icon={SearchX} title="No record matches" actions={clear}>
      Try a part of the name, content, comment or tag, or another type.
    </Empty>
  )
}
