import { useQuery } from '@tanstack/react-query'

import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { ButtonLink } from '@/ui/ButtonLink'
import { Notice } from '@/ui/Notice'

import { someNames } from './names'
import { moveQuery } from './queries'

/** For a zone that awaits its certificate. */
export function HeldWarning({ zone }: { zone: Zone }) {
  const move = useQuery(moveQuery(zone)).data
  const action = may(zone, 'zone:edit') && (
    <ButtonLink to="/zones/$zoneId/setup" params={{ zoneId: zone.id }} search={{ step: 'activate' }} variant="default">
      Continue the move
    </ButtonLink>
  )
  if (move?.held_count) {
    return (
      <Notice tone="warning" title="Not proxied until there is a certificate" action={action}>
        So that HTTPS keeps working, the edges answer with the origin’s address for{' '}
        {someNames(move.held_names, move.held_count)}.
      </Notice>
    )
  }
  return (
    <Notice tone="info" title="This site is moving here" action={action}>
      {move && zone.type === 'full' && zone.proof === 'txt'
        ? 'Its name servers have not been switched yet.'
        : 'A proxied name answers with its origin’s address until a certificate covers it.'}
    </Notice>
  )
}
