import { count, day } from '@/ui/format'
import type { Tone } from '@/ui/Status'

const HOUR_MS = 3_600_000
const SOON_DAYS = 30

export function expiryOf(end: Date, now: Date): { tone: Tone; label: string } {
  const hours = Math.floor((end.getTime() - now.getTime()) / HOUR_MS)
  if (end <= now) return { tone: 'bad', label: `Expired ${day(end)}` }
  if (hours >= SOON_DAYS * 24) return { tone: 'good', label: `Expires ${day(end)}` }
  if (hours < 1) return { tone: 'warning', label: 'Expires within the hour' }
  return {
    tone: 'warning',
    label: `Expires in ${hours < 48 ? count(hours, 'hour') : count(Math.floor(hours / 24), 'day')}`,
  }
}

export const validityOptions = (days: readonly number[]) =>
  days.map((one) => ({ value: String(one), label: one % 365 === 0 ? count(one / 365, 'year') : count(one, 'day') }))
