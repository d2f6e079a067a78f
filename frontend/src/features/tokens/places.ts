import { useQueries } from '@tanstack/react-query'

import { useUser } from '@/features/organizations/queries'
import { zoneQuery } from '@/features/zones/queries'

import { ACCOUNT, USER, ZONE, ZONES_ONLY } from './draft'

const idOf = (place: string) => place.replace(ZONES_ONLY, '').slice(place.lastIndexOf('.') + 1)

/** Names places. Policies hold ids alone, so the sites among `wanted` are looked up. */
export function usePlaceNames(wanted: string[], accountId?: string) {
  const { organizations } = useUser()
  const zoneIds = [...new Set(wanted.filter((place) => place.startsWith(ZONE)).map(idOf))].filter((id) => id !== '*')
  const zones = useQueries({ queries: zoneIds.map((id) => ({ ...zoneQuery(id), staleTime: 60_000 })) })
  return (place: string) => {
    const id = idOf(place)
    if (place.startsWith(USER)) return 'Your user'
    if (place.startsWith(ZONE)) {
      return id === '*' ? 'Every site' : (zones[zoneIds.indexOf(id)]?.data?.name ?? `Site ${id.slice(0, 8)}`)
    }
    const accountOf = id === '*' ? accountId : id
    const known = organizations.find((organization) => organization.id === accountOf)
    const name = known?.name ?? (id === '*' ? 'your organizations' : `organization ${id.slice(0, 8)}`)
    return place.endsWith(ZONES_ONLY) ? `The sites of ${name}` : `All of ${name}`
  }
}

export const wholeOf = (accountId: string) => `${ACCOUNT}.${accountId}`
