/** What a member may do and for how long: as the form holds it, and as the API takes it. */

import type { Member, TermsBody } from '@/api/types'

export interface Assignment {
  roleId: string
  /** Null is the whole organization. */
  zoneIds: string[] | null
}

export interface Terms {
  assignments: Assignment[]
  hasApiAccess: boolean
  endsOn: string | null
  daysUnused: number | null
}

export const blankAssignment: Assignment = { roleId: '', zoneIds: null }

export const termsOf = (member: Member): Terms => ({
  assignments: member.roles.map(({ id, zones }) => ({ roleId: id, zoneIds: zones })),
  hasApiAccess: member.api_access_enabled,
  endsOn: member.ends_on,
  daysUnused: member.ends_after_days_unused,
})

export const bodyOf = (terms: Terms): TermsBody => ({
  roles: terms.assignments.map(({ roleId, zoneIds }) => ({ id: roleId, zones: zoneIds })),
  api_access_enabled: terms.hasApiAccess,
  ends_on: terms.endsOn,
  ends_after_days_unused: terms.daysUnused,
})

/** The day of `time` where the browser is, as a date field writes it. */
export function localDay(time: Date): string {
  const padded = (value: number, width: number) => String(value).padStart(width, '0')
  return `${padded(time.getFullYear(), 4)}-${padded(time.getMonth() + 1, 2)}-${padded(time.getDate(), 2)}`
}

/** Access lasts through the chosen day, unless the giver's own ends during it, at `latest`. */
export function endOfDay(day: string, latest?: string | null): string | null {
  if (latest && localDay(new Date(latest)) === day) return latest
  const end = new Date(`${day}T23:59:59`)
  return Number.isNaN(end.getTime()) ? null : end.toISOString()
}
