import { ArrowLeft } from 'lucide-react'

import { ButtonLink } from './ButtonLink'

/** From one of the operator's pages about one thing to the list of them. */
export function BackLink({
  to,
  children,
}: {
  to: '/operator' | '/operator/apps' | '/operator/edges'
  children: string
}) {
  return (
    <div>
      <ButtonLink
        variant="subtle"
        size="compact-sm"
        leftSection={<ArrowLeft size={15} />}
        to={to}
        activeOptions={{ exact: true }}
      >
        {children}
      </ButtonLink>
    </div>
  )
}
