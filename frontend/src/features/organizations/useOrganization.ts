import { useLocalStorage } from '@mantine/hooks'
import { createContext, use, useEffect } from 'react'

import type { OwnOrganization } from '@/api/types'

import { useUser } from './queries'

export const OrganizationContext = createContext<OwnOrganization | undefined>(undefined)

/** The organization that the header shows. A user may be in none. */
export const useCurrentOrganization = () => use(OrganizationContext)

/** For the pages beneath /organizations/$accountId, whose layout shows them only for that organization. */
export function useOrganization() {
  const organization = useCurrentOrganization()
  if (!organization) throw new Error('This page is not beneath an organization.')
  return organization
}

/** The organization that the address names, or else the one that this browser was in last. */
export function useFollowedOrganization(namedId: string | undefined) {
  const { id: userId, organizations } = useUser()
  const [lastId, remember] = useLocalStorage<string | undefined>({
    key: `organization of ${userId}`,
    getInitialValueInEffect: false,
    // Switching in one browser tab must not change where another adds a site.
    sync: false,
  })
  const find = (wanted?: string) => organizations.find(({ id }) => id === wanted)
  const named = find(namedId)
  useEffect(() => {
    if (named && named.id !== lastId) remember(named.id)
  }, [named, lastId, remember])
  return named ?? find(lastId) ?? organizations.find(({ barred }) => !barred) ?? organizations[0]
}

export const withName = <Item extends { name: string }>(items: Item[], search = '') =>
  items
    .filter(({ name }) => name.toLocaleLowerCase().includes(search.toLocaleLowerCase()))
    .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }))
