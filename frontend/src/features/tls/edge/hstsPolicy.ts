import type { SettingValue } from '@/features/settings/useZoneSetting'
import { count } from '@/ui/format'

export type Policy = Required<SettingValue<'security_header'>['strict_transport_security']>

const MINUTE = 60
const DAY = 86_400
const MONTH = 30 * DAY
const YEAR = 365 * DAY

export const TRIAL_AGE = 5 * MINUTE

const units = { year: YEAR, month: MONTH, day: DAY, hour: 60 * MINUTE, minute: MINUTE }
const usualAges = [0, TRIAL_AGE, DAY, 7 * DAY, MONTH, 6 * MONTH, YEAR, 2 * YEAR]

export function duration(seconds: number): string {
  const [unit, size] = Object.entries(units).find(([, size]) => seconds > 0 && seconds % size === 0) ?? ['second', 1]
  return count(seconds / size, unit)
}

/** The API takes any number of seconds, so the saved one may not be among the usual. */
export const ageOptions = (saved: number) =>
  [...new Set([...usualAges, saved])]
    .sort((a, b) => a - b)
    .map((age) => ({ value: String(age), label: age === 0 ? '0 (browsers forget it)' : duration(age) }))

export function summaryOf({ enabled, max_age, include_subdomains, preload, nosniff }: Policy): string {
  const age = max_age === 0 ? 'Browsers are told to forget it' : `On for ${duration(max_age)}`
  const parts = enabled ? [age, include_subdomains && 'with subdomains', preload && 'preload'] : ['Off']
  return [...parts, nosniff && 'no-sniff header'].filter(Boolean).join(' · ')
}

/** What the browsers' preload list asks for. */
export const mayBePreloaded = ({ max_age, include_subdomains }: Policy) => max_age >= YEAR && include_subdomains

/** Whether browsers would be held to HTTPS for longer, or for more names, than they are now. */
export function bindsMore(next: Policy, now: Policy): boolean {
  if (!next.enabled || next.max_age === 0) return false
  if (!now.enabled || next.max_age > now.max_age) return true
  return (next.include_subdomains && !now.include_subdomains) || (next.preload && !now.preload)
}
