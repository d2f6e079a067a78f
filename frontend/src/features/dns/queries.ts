import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { answer, api, body } from '@/api/client'
import type { Zone } from '@/api/types'
import { relativeName } from '@/ui/names'

import { listQuery, type RecordFilter } from './filter'

export const recordPath = (zone: Zone, recordId: string) => ({ path: { zone_id: zone.id, record_id: recordId } })

/** How buttons and receipts refer to a record: "A record www". */
export const recordLabel = ({ type, name }: { type: string; name: string }, zone: Zone) =>
  `${type} record ${name === zone.ascii_name ? name : relativeName(name, zone.ascii_name)}`

export const recordsQuery = (zone: Zone, filter: RecordFilter) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'records', filter],
    queryFn: ({ signal }) =>
      body(
        api.GET('/zones/{zone_id}/dns_records', {
          params: { path: { zone_id: zone.id }, query: listQuery(filter) },
          signal,
        }),
      ),
    placeholderData: keepPreviousData,
  })

/** A record as it was when its editor opened. Refreshing it would let an edit overwrite what its author never saw. */
export const recordToEditQuery = (zone: Zone, recordId: string) =>
  queryOptions({
    queryKey: ['record to edit', recordId],
    queryFn: async () => {
      const params = recordPath(zone, recordId)
      const { data, headers } = await answer(api.GET('/zones/{zone_id}/dns_records/{record_id}', { params }))
      // A proxy that compresses the answer weakens its ETag, and If-Match takes only strong ones.
      return { record: data.result, etag: headers.get('ETag')?.replace(/^W\//, '') }
    },
    staleTime: 'static',
    gcTime: 0,
  })

/** How many records are proxied, and one of their names to try: `www` or the zone's own for choice. */
export const proxiedRecordsQuery = (zone: Zone) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'proxied records'],
    queryFn: async () => {
      const params = { path: { zone_id: zone.id }, query: { proxied: true, per_page: 100 } }
      const { result, result_info } = await body(api.GET('/zones/{zone_id}/dns_records', { params }))
      const names = result.map(({ name }) => name)
      const usual = [`www.${zone.ascii_name}`, zone.ascii_name].find((name) => names.includes(name))
      return { total: result_info.total_count, example: usual ?? names[0]?.replace(/^\*/, 'anything') }
    },
  })
