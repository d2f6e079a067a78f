import { useQuery } from '@tanstack/react-query'

import type { Guarded, Permission } from '@/api/permissions'

import { rolesQuery } from './queries'

const KEYS_TO_THE_DOOR = new Set<string>([
  'organization:edit',
  'member:edit',
  'organization_tokens:edit',
] satisfies Permission[])

/** For someone who comes without an invitation: the roles that the caller holds, and that let nobody else in. */
export function useGuestRoles({ id: accountId, permissions }: Guarded & { id: string }) {
  const { data = [], error } = useQuery(rolesQuery(accountId))
  const options = data
    .filter((role) =>
      role.permission_keys.every((key) => permissions.includes(`#${key}`) && !KEYS_TO_THE_DOOR.has(key)),
    )
    .map(({ id, name }) => ({ value: id, label: name }))
  return { options, error }
}
