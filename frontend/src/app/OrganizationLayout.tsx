import { Navigate, Outlet, useMatchRoute, useParams } from '@tanstack/react-router'

import { may } from '@/api/permissions'
import { useUser } from '@/features/organizations/queries'
import { OrganizationContext } from '@/features/organizations/useOrganization'
import { NotAllowed } from '@/ui/NotAllowed'
import { TabbedPage, useOpenTab } from '@/ui/TabbedPage'

import { NotFoundPage } from './fallbacks'
import { organizationTabs } from './navigation'

export function OrganizationLayout() {
  const { accountId } = useParams({ from: '/signed-in/organizations/$accountId' })
  const organization = useUser().organizations.find(({ id }) => id === accountId)
  const open = useOpenTab(organizationTabs)
  const isAtRoot = useMatchRoute()({ to: '/organizations/$accountId' })
  if (!organization) return <NotFoundPage />

  const tabs = organizationTabs.filter(({ needs }) => may(organization, needs))
  if (isAtRoot && tabs[0]) return <Navigate to={tabs[0].to} replace />
  if (open && !tabs.includes(open)) return <NotAllowed what={`“${open.name}”`} />
  return (
    <OrganizationContext value={organization}>
      <TabbedPage title={organization.name} tabs={tabs}>
        <Outlet />
      </TabbedPage>
    </OrganizationContext>
  )
}
