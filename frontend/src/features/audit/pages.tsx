import { getRouteApi } from '@tanstack/react-router'

import { useOrganization } from '@/features/organizations/useOrganization'
import { Page } from '@/ui/Page'

import { AuditLog } from './AuditLog'

const organizationRoute = getRouteApi('/signed-in/organizations/$accountId/audit-log')
const userRoute = getRouteApi('/signed-in/activity')

export function OrganizationLogPage() {
  const navigate = organizationRoute.useNavigate()
  return (
    <AuditLog
      accountId={useOrganization().id}
      filter={organizationRoute.useSearch()}
      onFilter={(search) => void navigate({ search, resetScroll: search.page !== undefined })}
    />
  )
}

export function UserLogPage() {
  const navigate = userRoute.useNavigate()
  return (
    <Page title="Activity" description="Look here for anything that was not you.">
      <AuditLog
        filter={userRoute.useSearch()}
        onFilter={(search) => void navigate({ search, resetScroll: search.page !== undefined })}
      />
    </Page>
  )
}
