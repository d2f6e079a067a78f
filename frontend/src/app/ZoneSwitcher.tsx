import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { Globe, List, Plus } from 'lucide-react'
import { useState } from 'react'

import { may } from '@/api/permissions'
import type { OwnOrganization, Zone } from '@/api/types'
import { zonesQuery } from '@/features/zones/queries'
import { ZoneStatus } from '@/features/zones/ZoneStatus'
import { DomainName } from '@/ui/DomainName'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'
import { useOpenTab } from '@/ui/TabbedPage'

import { apps, appsOf } from './apps'
import { type Shortcut, SHOWN, Switcher } from './Switcher'

const allSites: Shortcut = { to: '/', name: 'All sites', icon: List }
const addSite: Shortcut = { to: '/add-site', name: 'Add a site', icon: Plus }

/** Opens the same app for another site. It lists the organization's sites, and searches those of every organization. */
export function ZoneSwitcher({ organization, zone }: { organization: OwnOrganization; zone?: Zone }) {
  const navigate = useNavigate()
  const openApp = useOpenTab(apps)
  const [typed, setTyped] = useState<string>()
  const [search] = useDebouncedValue(typed?.trim() ?? '', SEARCH_DELAY_MS)
  const filter = search ? { search } : { accountId: organization.id }
  const zones = useQuery({ ...zonesQuery({ ...filter, perPage: SHOWN }), enabled: typed !== undefined })
  const found = zones.data?.result ?? []
  const open = (zoneId: string) => {
    const chosen = found.find(({ id }) => id === zoneId)
    const app = chosen && appsOf(chosen).find((one) => one === openApp)
    void navigate({ to: (app ?? apps[0]).to, params: { zoneId } })
  }
  return (
    <Switcher
      icon={Globe}
      label={zone ? `Switch site: ${zone.ascii_name}` : 'Go to a site'}
      text={zone ? <DomainName name={zone.ascii_name} /> : 'Go to a site'}
      isMinor={!zone}
      searchLabel="Find a site"
      listLabel="Sites"
      typed={typed}
      onType={setTyped}
      choices={found.map((one) => ({
        id: one.id,
        title: <DomainName name={one.ascii_name} />,
        detail: one.account.name,
        aside: <ZoneStatus zone={one} />,
      }))}
      total={zones.data?.result_info.total_count ?? 0}
      isStale={search !== typed?.trim() || zones.isPlaceholderData}
      note={zones.error?.message ?? (zones.isPending ? 'Loading…' : 'No site found')}
      shortcuts={may(organization, 'zone:edit') ? [allSites, addSite] : [allSites]}
      onChoose={open}
    />
  )
}
