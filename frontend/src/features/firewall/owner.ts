import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'
import { createContext, useContext } from 'react'

import { may, type Permission } from '@/api/permissions'
import type { Zone } from '@/api/types'
import type { Target } from '@/features/changes/useSave'
import { useCurrentOrganization } from '@/features/organizations/useOrganization'
import { zoneQuery } from '@/features/zones/queries'

/** Whose rules a page shows. All three levels have the same routes, beneath their own. */
export interface Owner {
  level: 'zone' | 'organization' | 'operator'
  route: '/zones/{zone_id}' | '/accounts/{account_id}' | '/operator'
  /** Fills in the route. Those that it does not name are empty. */
  ids: { zone_id: string; account_id: string }
  /** The route, filled in. */
  path: string
  /** Begins the keys of its queries. */
  key: string[]
  target: Target
  mayEdit: boolean
  zone?: Zone
  /** The organization whose lists its rules can name, if the member may read those. */
  listsOf?: string
}

const operator: Owner = {
  level: 'operator',
  route: '/operator',
  ids: { zone_id: '', account_id: '' },
  path: '/operator',
  key: ['operator'],
  target: { platform: true },
  mayEdit: true,
}

/** What changing rules needs on the pages beneath it, if that is not the firewall's permission. */
export const EditPermission = createContext<Permission | undefined>(undefined)

/** The one that the page's address names. Its layout has loaded it already. */
export function useOwner(): Owner {
  const { zoneId = '', accountId } = useParams({ strict: false })
  const zone = useQuery({ ...zoneQuery(zoneId), enabled: zoneId !== '' }).data
  const organization = useCurrentOrganization()
  const permission = useContext(EditPermission)
  const listsOf = organization && may(organization, 'organization_waf:read') ? organization.id : undefined
  if (zone) {
    return {
      level: 'zone',
      route: '/zones/{zone_id}',
      ids: { zone_id: zone.id, account_id: '' },
      path: `/zones/${zone.id}`,
      key: ['zones', zone.id],
      target: { zone },
      mayEdit: may(zone, permission ?? 'waf:edit'),
      zone,
      listsOf,
    }
  }
  if (organization && organization.id === accountId) {
    return {
      level: 'organization',
      route: '/accounts/{account_id}',
      ids: { zone_id: '', account_id: accountId },
      path: `/accounts/${accountId}`,
      key: ['organization', accountId],
      target: { organization },
      mayEdit: may(organization, permission ?? 'organization_waf:edit'),
      listsOf,
    }
  }
  if (zoneId || accountId) throw new Error('The site or organization of this page is not loaded.')
  return operator
}
