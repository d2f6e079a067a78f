import { count } from '@/ui/format'

export const levels = [
  { value: 'off', label: 'Off', effect: 'A level challenges visitors who have just been blocked.' },
  { value: 'essentially_off', label: 'Essentially off', effect: 'An address is challenged after 10 blocked requests.' },
  { value: 'low', label: 'Low', effect: 'An address is challenged after 5 blocked requests.' },
  { value: 'medium', label: 'Medium', effect: 'An address is challenged after 3 blocked requests.' },
  { value: 'high', label: 'High', effect: 'An address is challenged after 1 blocked request.' },
  { value: 'under_attack', label: 'Under attack', effect: 'Everyone is challenged. Choosing another level ends that.' },
] as const

export const levelOf = (wanted: string | undefined) => levels.find(({ value }) => value === wanted)

const units = [
  ['year', 365 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const

/** In the largest unit that says it exactly. */
export function span(seconds: number) {
  const [unit, size] = units.find(([, length]) => seconds % length === 0) ?? ['second', 1]
  return count(seconds / size, unit)
}
