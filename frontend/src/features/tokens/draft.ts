/** A token as its form holds it, and as the API takes it. Whatever the API can express survives an edit here. */

import { ApiError } from '@/api/errors'
import type { PermissionGroup, Token } from '@/api/types'

import type { TokenBody } from './queries'

export const USER = 'com.cloudflare.api.user'
export const ACCOUNT = 'com.cloudflare.api.account'
export const ZONE = 'com.cloudflare.api.account.zone'
/** Ends a place that is an organization's zones, without the organization itself. */
export const ZONES_ONLY = '/zones'

export interface PolicyDraft {
  effect: 'allow' | 'deny'
  groupIds: string[]
  /** The keys of the policy's resources. */
  places: string[]
}

export interface LimitDraft {
  name: string
  types: string
}

export interface Draft {
  name: string
  policies: PolicyDraft[]
  limits: LimitDraft[]
  allowedRanges: string
  deniedRanges: string
  notBefore: string | null
  expiresOn: string | null
  isDisabled: boolean
}

export const placesOf = (resources: Record<string, unknown>) =>
  Object.entries(resources).map(([key, value]) => (value === '*' ? key : key + ZONES_ONLY))

const resourceOf = (place: string): [string, unknown] =>
  place.endsWith(ZONES_ONLY) ? [place.slice(0, -ZONES_ONLY.length), { [`${ZONE}.*`]: '*' }] : [place, '*']

export const draftOf = (token: Token): Draft => ({
  name: token.name,
  policies: token.policies.map(({ effect, permission_groups, resources }) => ({
    effect,
    groupIds: permission_groups.map(({ id }) => id),
    places: placesOf(resources),
  })),
  limits: token.record_limits.map(({ name, types }) => ({ name, types: types.join(', ') })),
  allowedRanges: token.condition.request_ip?.in?.join(', ') ?? '',
  deniedRanges: token.condition.request_ip?.not_in?.join(', ') ?? '',
  notBefore: token.not_before,
  expiresOn: token.expires_on,
  isDisabled: token.status === 'disabled',
})

const words = (text: string) => text.split(/[\s,]+/).filter(Boolean)

export function bodyOf(draft: Draft): TokenBody {
  const problems = draft.policies.flatMap(({ groupIds, places }, index) => [
    ...(groupIds.length > 0
      ? []
      : [{ message: 'Choose at least one.', pointer: `/policies/${index}/permission_groups` }]),
    ...(places.length > 0 ? [] : [{ message: 'Choose at least one.', pointer: `/policies/${index}/resources` }]),
  ])
  if (problems.length > 0) throw new ApiError(0, problems)
  return {
    name: draft.name,
    policies: draft.policies.map(({ effect, groupIds, places }) => ({
      effect,
      permission_groups: groupIds.map((id) => ({ id })),
      resources: Object.fromEntries(places.map(resourceOf)),
    })),
    record_limits: draft.limits.map(({ name, types }) => ({ name, types: words(types) })),
    condition: { request_ip: { in: words(draft.allowedRanges), not_in: words(draft.deniedRanges) } },
    not_before: draft.notBefore ?? undefined,
    expires_on: draft.expiresOn ?? undefined,
    status: draft.isDisabled ? 'disabled' : 'active',
  }
}

/** The chosen permissions that none of the chosen places can hold, as a site cannot hold Members Read. */
export function idleGroups({ groupIds, places }: PolicyDraft, groups: PermissionGroup[]) {
  const canHold = (place: string, scope: string) => {
    if (place.startsWith(USER)) return scope === USER
    return scope === ZONE || (scope === ACCOUNT && !place.startsWith(ZONE) && !place.endsWith(ZONES_ONLY))
  }
  return groups.filter(
    ({ id, scopes }) => groupIds.includes(id) && !places.some((place) => scopes.some((each) => canHold(place, each))),
  )
}

interface Template {
  name: string
  grants: (group: PermissionGroup) => boolean
  limits?: LimitDraft[]
}

const editsDns = ({ key }: PermissionGroup) => key === 'dns_records:edit'

export const templates: Template[] = [
  { name: 'ACME challenges', grants: editsDns, limits: [{ name: '_acme-challenge.*', types: 'TXT' }] },
  { name: 'Dynamic DNS', grants: editsDns, limits: [{ name: '', types: 'A, AAAA' }] },
  { name: 'Edit DNS', grants: editsDns },
  { name: 'Read sites', grants: ({ key, scopes }) => key.endsWith(':read') && scopes.includes(ZONE) },
  { name: 'Read the audit log', grants: ({ key }) => key === 'auditlogs:read' },
]
