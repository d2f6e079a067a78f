import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'

import type { Zone } from '@/api/types'
import { zoneQuery } from '@/features/zones/queries'

/** Whose traffic a page shows. A site and an organization have the same routes, beneath their own. */
export interface Subject {
  route: '/zones/{zone_id}' | '/accounts/{account_id}'
  /** Fills in the route. */
  ids: { zone_id: string; account_id: string }
  /** Where its analytics are in the API. */
  path: string
  key: string[]
  zone?: Zone
}

export const subjectOf = (zone: Zone): Subject => ({
  route: '/zones/{zone_id}',
  ids: { zone_id: zone.id, account_id: zone.account.id },
  path: `/zones/${zone.id}/analytics`,
  key: ['zones', zone.id, 'analytics'],
  zone,
})

/** The one that the page's address names. Its layout has loaded it already. */
export function useSubject(): Subject {
  const { zoneId = '', accountId = '' } = useParams({ strict: false })
  const zone = useQuery({ ...zoneQuery(zoneId), enabled: zoneId !== '' }).data
  if (zone) return subjectOf(zone)
  return {
    route: '/accounts/{account_id}',
    ids: { zone_id: '', account_id: accountId },
    path: `/accounts/${accountId}/analytics`,
    key: ['organization', accountId, 'analytics'],
  }
}
