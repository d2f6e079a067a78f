import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

import type { Subject } from './subject'

type Schemas = components['schemas']

export type Traffic = Schemas['Analytics']
export type Figures = Schemas['Figures']
export type MarkedChange = Schemas['Mark']
export type TopEntry = Schemas['TopEntry']

/** As the API takes it: times, or minutes before now. */
export type Period = Record<'since', string> & Partial<Record<'until', string>>

export const trafficQuery = ({ route, ids, key }: Subject, query: Period) =>
  queryOptions({
    queryKey: [...key, 'traffic', query],
    queryFn: ({ signal }) => result(api.GET(`${route}/analytics/dashboard`, { params: { path: ids, query }, signal })),
    placeholderData: keepPreviousData,
  })

export const changesQuery = ({ route, ids, key }: Subject, query: Period) =>
  queryOptions({
    queryKey: [...key, 'changes', query],
    queryFn: ({ signal }) => result(api.GET(`${route}/analytics/changes`, { params: { path: ids, query }, signal })),
    placeholderData: keepPreviousData,
  })

export const topQuery = ({ route, ids, key }: Subject, query: Period & { limit: number }) =>
  queryOptions({
    queryKey: [...key, 'top', query],
    queryFn: ({ signal }) => result(api.GET(`${route}/analytics/top`, { params: { path: ids, query }, signal })),
    placeholderData: keepPreviousData,
  })
