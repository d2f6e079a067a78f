import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { answer, api, body, result } from '@/api/client'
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

/** A proxied name to try, `www` or the zone's own for choice. */
export const proxiedNameQuery = (zone: Zone) =>
  queryOptions({
    queryKey: ['zones', zone.id, 'proxied name'],
    queryFn: async () => {
      const params = { path: { zone_id: zone.id }, query: { proxied: true, per_page: 100 } }
      const names = (await result(api.GET('/zones/{zone_id}/dns_records', { params }))).map(({ name }) => name)
      const usual = [`www.${zone.ascii_name}`, zone.ascii_name].find((name) => names.includes(name))
      return usual ?? names[0]?.replace(/^\*/, 'anything') ?? null
    },
  })
