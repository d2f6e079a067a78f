/** The API's rule, so that the dashboard can say it beforehand: nobody grants, or takes away, what they do not hold. */

import { type Guarded, may } from '@/api/permissions'
import type { Role } from '@/api/types'
import { list } from '@/ui/format'

import type { Grantable } from './areas'

const VOID_ON_ZONES = new Set(['organization_waf:read', 'organization_waf:edit'])
const NAMED = 3

/**
 * The names of the permissions in `role` that the caller lacks: on the whole organization, or on any of `zones`.
 * A zone that the caller cannot see is `undefined`.
 */
export function lacking(role: Role, groups: Grantable[], organization: Guarded, zones?: (Guarded | undefined)[]) {
  const holds = ({ key }: Grantable) =>
    may(organization, key) ||
    (!!zones?.length && (VOID_ON_ZONES.has(key) || zones.every((zone) => zone && may(zone, key))))
  return groups.filter((group) => role.permission_keys.includes(group.key) && !holds(group)).map(({ name }) => name)
}

export const someOf = (names: string[]) =>
  list(names.length > NAMED ? [...names.slice(0, NAMED - 1), `${names.length - NAMED + 1} more`] : names)
