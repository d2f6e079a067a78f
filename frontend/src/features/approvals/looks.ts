import type { StatusLook } from '@/ui/Status'

import type { Proposal } from './queries'

export const looks: Record<Proposal['status'], StatusLook> = {
  draft: { tone: 'neutral', label: 'Draft' },
  awaiting_approval: { tone: 'warning', label: 'Awaiting approval' },
  applied: { tone: 'good', label: 'Approved' },
  rejected: { tone: 'bad', label: 'Rejected' },
  withdrawn: { tone: 'neutral', label: 'Withdrawn' },
  expired: { tone: 'neutral', label: 'Expired' },
}

export const titleOf = ({ summary }: Proposal) => summary || 'An empty draft'

export function authorOf({ author: { email, token_name } }: Proposal) {
  if (!token_name) return email
  return email ? `${email}, with the token ${token_name}` : `The organization’s token ${token_name}`
}
