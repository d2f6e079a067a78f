import { useOrganization } from '@/features/organizations/useOrganization'
import { useZone } from '@/features/zones/queries'

import { AccessRules } from './AccessRules'

export function ZoneAccessRulesPage() {
  return <AccessRules holder={{ zone: useZone() }} />
}

export function OrganizationAccessRulesPage() {
  return <AccessRules holder={{ organization: useOrganization() }} />
}
