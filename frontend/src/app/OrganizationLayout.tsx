import { Navigate, Outlet, useParams } from '@tanstack/react-router'

import { may } from '@/api/permissions'
import type { OwnOrganization } from '@/api/types'
import { Barred } from '@/features/organizations/Barred'
import { useCurrentOrganization, useOrganization } from '@/features/organizations/useOrganization'
import { ButtonLink } from '@/ui/ButtonLink'
import { list } from '@/ui/format'
import { NotAllowed } from '@/ui/NotAllowed'
import { TabbedPage, useOpenTab } from '@/ui/TabbedPage'

import { NotFoundPage } from './fallbacks'
import { organizationTabs } from './navigation'

const tabsOf = (organization: OwnOrganization) => organizationTabs.filter(({ needs }) => may(organization, needs))

export function OrganizationLayout() {
  const { accountId } = useParams({ from: '/signed-in/organizations/$accountId' })
  const organization = useCurrentOrganization()
  const open = useOpenTab(organizationTabs)
  if (organization?.id !== accountId) return <NotFoundPage />
  const { name, roles, barred } = organization
  if (barred) return <Barred name={name} reason={barred.message} />

  const tabs = tabsOf(organization)
  if (open && !tabs.includes(open)) {
    return <NotAllowed what={open.name} actions={<ButtonLink to="/">Go to your sites</ButtonLink>} />
  }
  const description = `Your ${roles.length === 1 ? 'role' : 'roles'} here: ${list(roles)}`
  return (
    <TabbedPage title={name} description={description} tabs={tabs} inColumn>
      <Outlet />
    </TabbedPage>
  )
}

export function FirstTab() {
  const organization = useOrganization()
  const [first] = tabsOf(organization)
  return first && <Navigate to={first.to} params={{ accountId: organization.id }} replace />
}
