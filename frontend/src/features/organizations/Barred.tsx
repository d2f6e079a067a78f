import { ShieldAlert } from 'lucide-react'

import { ButtonLink } from '@/ui/ButtonLink'
import { Empty } from '@/ui/Empty'

export const FACTOR_REQUIRED = 9121

/** In place of every page of an organization whose required factor this sign-in lacks. */
export function Barred({ name = 'This organization', reason }: { name?: string; reason: string }) {
  return (
    <Empty
      fillsPage
      icon={ShieldAlert}
      title={`${name} needs a stronger sign-in`}
      actions={<ButtonLink to="/profile/security">Go to your security settings</ButtonLink>}
    >
      {reason}
    </Empty>
  )
}
