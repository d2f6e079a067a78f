import { choiceParam, pageParam, textParam } from '@/ui/search'

const RECORDS_PER_PAGE = 50

const ORDERS = ['type', 'name', 'content', 'proxied', 'ttl'] as const

export type Order = (typeof ORDERS)[number]

export interface RecordFilter {
  search?: string
  type?: string
  order?: Order
  direction?: 'desc'
  page?: number
}

export const readFilter = (params: Record<string, unknown>): RecordFilter => ({
  search: textParam(params.search),
  type: textParam(params.type)?.toUpperCase(),
  order: choiceParam(params.order, ORDERS),
  direction: choiceParam(params.direction, ['desc']),
  page: pageParam(params.page),
})

export const listQuery = ({ search, type, order = 'type', direction, page }: RecordFilter) => ({
  search,
  type,
  order,
  direction,
  page,
  per_page: RECORDS_PER_PAGE,
})
