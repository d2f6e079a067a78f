import { useDebouncedValue } from '@mantine/hooks'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Globe, Network } from 'lucide-react'

import { api, result } from '@/api/client'
import type { Zone } from '@/api/types'
import { useUser } from '@/features/organizations/queries'
import { useCurrentOrganization } from '@/features/organizations/useOrganization'
import { zonesQuery } from '@/features/zones/queries'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'

import { matching, type Place, placesIn, placesOf } from './places'

const MOST_PLACES = 8
const SITES_FOR_SETTINGS = 3

const searchQuery = (search: string, zoneId?: string) => ({
  queryKey: ['search', search, zoneId],
  queryFn: ({ signal }: { signal: AbortSignal }) =>
    result(api.GET('/search', { params: { query: { search, 'zone.id': zoneId } }, signal })),
  placeholderData: keepPreviousData,
})

/** The sites whose settings are offered: one that is named beside them, or the open one, or the organization's first. */
function useSites(search: string, zone?: Zone, accountId?: string): Zone[] {
  const words = search.split(/\s+/)
  const name = words.length > 1 ? words.find((word) => /\.\p{L}/u.test(word)) : undefined
  const wanted = { ...(name ? { search: name } : { accountId }), perPage: SITES_FOR_SETTINGS }
  const isAsked = !!name || (!zone && search !== '')
  const found = useQuery({ ...zonesQuery(wanted), enabled: isAsked }).data?.result
  return isAsked ? (found ?? []) : zone ? [zone] : []
}

export function useFinds(typed: string, zone?: Zone) {
  const user = useUser()
  const organization = useCurrentOrganization()
  const [search] = useDebouncedValue(typed, SEARCH_DELAY_MS)
  const query = useQuery(searchQuery(search, zone?.id))
  const isCurrent = search === typed && !query.isPlaceholderData && !query.isPending
  // Enter must never open what an earlier search found.
  const found = isCurrent ? query.data : undefined
  const ownerOf = ({ account }: Zone) => user.organizations.find(({ id }) => id === account.id)
  const places = [
    ...useSites(search, zone, organization?.id).flatMap((site) => placesIn(site, ownerOf(site))),
    ...placesOf(user, organization),
  ]
  const sites = found?.zones.map(({ id, name, account }): Place => {
    return { name, detail: account.name, icon: Globe, link: { to: '/zones/$zoneId', params: { zoneId: id } } }
  })
  const records = found?.records.map(({ name, type, content, zone_id }): Place => {
    const link = { to: '/zones/$zoneId/dns', params: { zoneId: zone_id }, search: { search: name, type } } as const
    return { name, detail: `${type} ${content}`, icon: Network, link }
  })
  const groups = [
    { label: 'Pages and settings', places: (typed ? matching(places, typed) : places).slice(0, MOST_PLACES) },
    { label: 'Sites', places: sites ?? [] },
    { label: 'DNS records', places: records ?? [] },
  ]
  return { groups: groups.filter((group) => group.places.length > 0), isCurrent, error: query.error }
}
