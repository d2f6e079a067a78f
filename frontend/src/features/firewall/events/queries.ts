import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import type { components } from '@/api/schema.gen'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'

import type { Column, EventQuery } from './filter'

export type SecurityEvent = components['schemas']['SecurityEvent']
export type EventGroup = components['schemas']['EventGroup']
export type RuleName = components['schemas']['RuleName']

const keyOf = (zone: Zone, ...rest: unknown[]) => ['zones', zone.id, 'security', ...rest]

export const timelineQuery = (zone: Zone, query: EventQuery) =>
  queryOptions({
    queryKey: keyOf(zone, 'timeline', query),
    queryFn: ({ signal }) =>
      result(api.GET('/zones/{zone_id}/security/timeline', { params: { ...zonePath(zone.id), query }, signal })),
    placeholderData: keepPreviousData,
  })

export const groupsQuery = (zone: Zone, query: EventQuery & { by: Column; limit: number }) =>
  queryOptions({
    queryKey: keyOf(zone, 'groups', query),
    queryFn: async ({ signal }) => {
      const params = { ...zonePath(zone.id), query }
      // With its column, since it stays on show while the next one loads.
      return { by: query.by, ...(await result(api.GET('/zones/{zone_id}/security/groups', { params, signal }))) }
    },
    placeholderData: keepPreviousData,
  })

export const eventsQuery = (zone: Zone, query: EventQuery & { page?: number }) =>
  queryOptions({
    queryKey: keyOf(zone, 'events', query),
    queryFn: ({ signal }) =>
      body(api.GET('/zones/{zone_id}/security/events', { params: { ...zonePath(zone.id), query }, signal })),
    placeholderData: keepPreviousData,
  })

export const exceptionQuery = (zone: Zone, event: SecurityEvent, isForEveryone: boolean) =>
  queryOptions({
    queryKey: keyOf(zone, 'exception', event.id, isForEveryone),
    queryFn: () =>
      result(
        api.GET('/zones/{zone_id}/security/events/{event_id}/exception', {
          params: { path: { zone_id: zone.id, event_id: event.id }, query: { for_everyone: isForEveryone } },
        }),
      ),
    placeholderData: keepPreviousData,
  })

export const demoTrafficQuery = (zone: Zone) =>
  queryOptions({
    queryKey: keyOf(zone, 'demo traffic'),
    queryFn: () => result(api.GET('/zones/{zone_id}/security/demo_traffic', { params: zonePath(zone.id) })),
  })

/** The same request, for a module's API panel. */
export function callFor(title: string, zone: Zone, route: string, query: object): ApiCall {
  const pairs = Object.entries(query).flatMap(([name, value]: [string, unknown]) =>
    [value].flat().flatMap((one) => (typeof one === 'string' || typeof one === 'number' ? [[name, `${one}`]] : [])),
  )
  return { title, path: `/zones/${zone.id}/security/${route}?${new URLSearchParams(pairs).toString()}` }
}
