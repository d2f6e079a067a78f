import type { components } from './schema.gen'

/** What a role can hold, in an organization or on a zone. */
export type Permission = components['schemas']['RoleInputRequest']['permission_keys'][number]

/** A zone or an organization, which the API sends with what the caller holds on it. */
export interface Guarded {
  permissions: readonly string[]
}

export const may = (subject: Guarded, permission: Permission) => subject.permissions.includes(`#${permission}`)
