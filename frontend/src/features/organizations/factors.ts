import type { Member, Organization } from '@/api/types'

const weakestFirst = ['password', 'code', 'key'] as const

export type Factor = (typeof weakestFirst)[number]

export const meets = (held: Factor, required: Factor) => weakestFirst.indexOf(held) >= weakestFirst.indexOf(required)

/** The strongest that the user has set up. */
export function factorOf(user: Member['user']): Factor {
  if (user.has_security_key) return 'key'
  return user.two_factor_authentication_enabled ? 'code' : 'password'
}

export function requiredFactor({ settings }: Organization): Factor {
  if (settings.enforce_security_key) return 'key'
  return settings.enforce_twofactor ? 'code' : 'password'
}
