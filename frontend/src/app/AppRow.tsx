import { Link } from '@tanstack/react-router'
import { Building2, Globe } from 'lucide-react'

import type { OwnOrganization, Zone } from '@/api/types'
import { useOpenTab } from '@/ui/TabbedPage'
import { useRowAtCurrent } from '@/ui/useRowAtCurrent'

import { apps, appsOf } from './apps'
import classes from './Shell.module.css'

const exactly = { exact: true, includeSearch: false }

export function AppRow({ zone }: { zone: Zone }) {
  const open = useOpenTab(apps)
  const row = useRowAtCurrent(open?.to)
  return (
    <nav ref={row} className={classes.apps} aria-label="Apps">
      {appsOf(zone).map(({ name, icon: Icon, to }) => (
        <Link
          key={name}
          className={classes.app}
          to={to}
          params={{ zoneId: zone.id }}
          activeOptions={{ exact: to !== open?.to, includeSearch: false }}
        >
          <Icon size={17} /> {name}
        </Link>
      ))}
    </nav>
  )
}

/** Takes the apps' place while no site is open. */
export function OrganizationRow({ organization }: { organization: OwnOrganization }) {
  return (
    <nav className={classes.apps} aria-label="Organization">
      <Link className={classes.app} to="/" activeOptions={exactly}>
        <Globe size={17} /> Sites
      </Link>
      <Link className={classes.app} to="/organizations/$accountId" params={{ accountId: organization.id }}>
        <Building2 size={17} /> Organization
      </Link>
    </nav>
  )
}
