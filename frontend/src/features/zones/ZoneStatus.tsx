import type { Zone } from '@/api/types'
import { Status, type StatusLook } from '@/ui/Status'

const looks: Record<Zone['status'], StatusLook> = {
  pending: { tone: 'warning', label: 'Pending' },
  active: { tone: 'good', label: 'Active' },
  moved: { tone: 'bad', label: 'Moved' },
}

export function ZoneStatus({ zone }: { zone: Zone }) {
  if (zone.suspended_for) return <Status tone="bad" label="Suspended" />
  if (zone.paused && zone.status === 'active') return <Status tone="neutral" label="Paused" />
  return <Status {...looks[zone.status]} />
}
