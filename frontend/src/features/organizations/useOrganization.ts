import { createContext, use } from 'react'

import type { OwnOrganization } from '@/api/types'

export const OrganizationContext = createContext<OwnOrganization | undefined>(undefined)

/** The organization that the page's address names, for the pages beneath /organizations/$accountId. */
export function useOrganization() {
  const organization = use(OrganizationContext)
  if (!organization) throw new Error('This page is not beneath an organization.')
  return organization
}
