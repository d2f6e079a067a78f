import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

type Schemas = components['schemas']

export type Application = Schemas['SpectrumApplication']
export type ApplicationBody = Schemas['SpectrumApplicationInputRequest']
export type Allotment = Schemas['OperatorAllotment']

export const APPLICATIONS = '/zones/{zone_id}/spectrum/apps'
export const APPLICATION = `${APPLICATIONS}/{app_id}`
export const ALLOTMENTS = '/operator/spectrum/allotments'
export const ALLOTMENT = `${ALLOTMENTS}/{allotment_id}`

export const applicationsQuery = (zone_id: string, page: number) =>
  queryOptions({
    queryKey: ['zones', zone_id, 'Spectrum applications', page],
    queryFn: () => body(api.GET(APPLICATIONS, { params: { path: { zone_id }, query: { page } } })),
    placeholderData: keepPreviousData,
  })

export const portsQuery = (zone_id: string) =>
  queryOptions({
    queryKey: ['zones', zone_id, 'Spectrum ports'],
    queryFn: () => result(api.GET('/zones/{zone_id}/spectrum/allotments', { params: { path: { zone_id } } })),
  })

export const allotmentsQuery = (page?: number) =>
  queryOptions({
    queryKey: ['operator', 'allotments', page],
    queryFn: () => body(api.GET(ALLOTMENTS, { params: { query: { page } } })),
    placeholderData: keepPreviousData,
  })
