import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'

import { Empty } from './Empty'

/** In place of a page that was reached by its address, though no link leads this member there. */
export function NotAllowed({ what, actions }: { what: string; actions?: ReactNode }) {
  return (
    <Empty fillsPage icon={Lock} title={`Your roles do not include ${what}`} actions={actions}>
      If you need it, ask a Super Administrator of the organization for a role that does.
    </Empty>
  )
}
