import { queryOptions } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { zonePath } from '@/features/zones/queries'

export type CustomPage = components['schemas']['CustomPageSummary']

export const PAGE_ROUTE = '/zones/{zone_id}/custom_pages/{occasion}'

export const pagePath = (zoneId: string, occasion: string) => ({ path: { zone_id: zoneId, occasion } })

export const subjectOf = ({ description }: CustomPage) => `the page for ${description.toLowerCase()}`

export const pagesQuery = (zoneId: string) =>
  queryOptions({
    queryKey: ['zones', zoneId, 'custom-pages'],
    queryFn: () => result(api.GET('/zones/{zone_id}/custom_pages', { params: zonePath(zoneId) })),
  })

export const pageQuery = (zoneId: string, occasion: string) =>
  queryOptions({
    queryKey: ['zones', zoneId, 'custom-pages', occasion],
    queryFn: () => result(api.GET(PAGE_ROUTE, { params: pagePath(zoneId, occasion) })),
    // An editor must not begin from a copy that was kept since it was last open.
    gcTime: 0,
  })
