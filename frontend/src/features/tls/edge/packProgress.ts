import type { CertificatePack } from '@/api/types'
import type { StatusLook } from '@/ui/Status'

const looks: Record<CertificatePack['status'], StatusLook> = {
  initializing: { tone: 'info', label: 'Ordering' },
  pending_validation: { tone: 'info', label: 'Validating' },
  pending_issuance: { tone: 'info', label: 'Being issued' },
  pending_deployment: { tone: 'info', label: 'On its way to the edges' },
  active: { tone: 'good', label: 'Active' },
  expired: { tone: 'bad', label: 'Expired' },
}

type Progress = Pick<CertificatePack, 'status' | 'validation_errors' | 'validation_records'>

/** Those that only the owner can add, at another DNS host. The edges answer all other challenges themselves. */
export const recordsToAdd = ({ validation_records }: Progress) =>
  validation_records.flatMap(({ status, cname, cname_target }) =>
    status === 'pending' && cname && cname_target ? [{ name: cname, target: cname_target }] : [],
  )

export function lookOf(pack: Progress): StatusLook {
  const hasFailed = pack.validation_errors.length > 0
  if (pack.status === 'active') return hasFailed ? { tone: 'warning', label: 'Active, not renewed' } : looks.active
  if (pack.status === 'expired' || pack.status === 'pending_deployment') return looks[pack.status]
  if (recordsToAdd(pack).length > 0) return { tone: 'warning', label: 'Needs a DNS record' }
  return hasFailed ? { tone: 'bad', label: 'Not issued' } : looks[pack.status]
}

/** A pack's second certificate follows its first by a moment. */
export const isUnderWay = (pack: CertificatePack) =>
  lookOf(pack).tone === 'info' || pack.certificates.some(({ status }) => status === 'pending_deployment')
