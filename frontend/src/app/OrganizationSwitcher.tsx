import { useNavigate } from '@tanstack/react-router'
import { Building2, Check, List, Settings } from 'lucide-react'
import { useState } from 'react'

import { may } from '@/api/permissions'
import type { OwnOrganization } from '@/api/types'
import { useUser } from '@/features/organizations/queries'
import { withName } from '@/features/organizations/useOrganization'
import { list } from '@/ui/format'
import { Status } from '@/ui/Status'
import { useOpenTab } from '@/ui/TabbedPage'

import { organizationTabs } from './navigation'
import { SHOWN, Switcher } from './Switcher'

/** Opens the same tab for another organization, or else its sites. */
export function OrganizationSwitcher({ current, isMinor }: { current: OwnOrganization; isMinor: boolean }) {
  const navigate = useNavigate()
  const tab = useOpenTab(organizationTabs)
  const [typed, setTyped] = useState<string>()
  const found = withName(useUser().organizations, typed?.trim())
  const open = (accountId: string) => {
    const hasTab = tab && found.some((one) => one.id === accountId && may(one, tab.needs))
    if (hasTab) void navigate({ to: tab.to, params: { accountId } })
    else void navigate({ to: '/', search: { organization: accountId } })
  }
  return (
    <Switcher
      icon={Building2}
      label={`Switch organization: ${current.name}`}
      text={current.name}
      isMinor={isMinor}
      searchLabel="Find an organization"
      listLabel="Organizations"
      typed={typed}
      onType={setTyped}
      choices={found.slice(0, SHOWN).map(({ id, name, roles, barred }) => ({
        id,
        title: name,
        detail: list(roles),
        aside: barred ? (
          <Status tone="warning" label="Barred" />
        ) : (
          id === current.id && <Check role="img" aria-label="Current" size={16} />
        ),
      }))}
      total={found.length}
      note="No organization found"
      shortcuts={[
        {
          to: '/organizations/$accountId',
          params: { accountId: current.id },
          name: 'Manage this organization',
          icon: Settings,
        },
        { to: '/organizations', name: 'All organizations', icon: List },
      ]}
      onChoose={open}
    />
  )
}
