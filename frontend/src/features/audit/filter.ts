import { choiceParam, pageParam, textParam } from '@/ui/search'

export interface AuditFilter {
  actor?: string
  site?: string
  address?: string
  resource?: string
  action?: string
  /** Days in the browser's time zone, both included. */
  from?: string
  to?: string
  members?: 'hidden'
  page?: number
}

const LINES_PER_PAGE = 50

function dayParam(value: unknown) {
  const text = textParam(value)
  return text && /^[12]\d{3}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text)) ? text : undefined
}

export const readFilter = (params: Record<string, unknown>): AuditFilter => ({
  actor: textParam(params.actor),
  site: textParam(params.site),
  address: textParam(params.address),
  resource: textParam(params.resource),
  action: textParam(params.action),
  from: dayParam(params.from),
  to: dayParam(params.to),
  members: choiceParam(params.members, ['hidden']),
  page: pageParam(params.page),
})

function midnight(day: string, daysLater = 0) {
  const time = new Date(`${day}T00:00`)
  time.setDate(time.getDate() + daysLater)
  return time.toISOString()
}

export const filterQuery = (filter: AuditFilter) => ({
  'actor.email': filter.actor,
  'actor.ip': filter.address,
  'zone.name': filter.site,
  'resource.type': filter.resource,
  'action.type': filter.action,
  since: filter.from && midnight(filter.from),
  before: filter.to && midnight(filter.to, 1),
})

export const listQuery = (filter: AuditFilter) => ({
  ...filterQuery(filter),
  hide_user_logs: filter.members && true,
  page: filter.page,
  per_page: LINES_PER_PAGE,
})

export const isFiltered = (filter: AuditFilter) => Object.values({ ...filter, page: undefined }).some(Boolean)
