import { useQuery } from '@tanstack/react-query'
import { Link, useParams } from '@tanstack/react-router'
import { Building2, Globe } from 'lucide-react'

import type { OwnOrganization, Zone } from '@/api/types'
import { AppIcon } from '@/features/marketplace/AppIcon'
import { installsQuery } from '@/features/marketplace/installed/queries'
import { LinkRow, type RowLink } from '@/ui/LinkRow'
import { useOpenTab } from '@/ui/TabbedPage'

import { apps, appsOf } from './apps'
import classes from './Shell.module.css'

const ICON_SIZE = 19
const exactly = { exact: true, includeSearch: false }

/** The dashboard's own apps, and then those that are installed on the site. */
export function AppRow({ zone }: { zone: Zone }) {
  const installs = useQuery(installsQuery(zone)).data ?? []
  const { installId } = useParams({ strict: false })
  const open = useOpenTab(apps)
  const own = appsOf(zone).map(({ name, icon: Icon, to }): RowLink => {
    return { id: to, name, icon: <Icon size={ICON_SIZE} />, target: { to, params: { zoneId: zone.id } } }
  })
  const installed = installs.map(({ id, name, icon }): RowLink => {
    const target = {
      to: '/zones/$zoneId/apps/installed/$installId',
      params: { zoneId: zone.id, installId: id },
    } as const
    return { id, name, icon: <AppIcon src={icon} name={name} size={ICON_SIZE} />, target }
  })
  return (
    <div className={classes.apps}>
      <LinkRow
        label="Apps"
        links={[...own, ...installed]}
        openId={installs.find(({ id }) => id === installId)?.id ?? open?.to}
        linkClassName={classes.app}
      />
    </div>
  )
}

/** Takes the apps' place while no site is open. */
export function OrganizationRow({ organization }: { organization: OwnOrganization }) {
  return (
    <nav className={classes.places} aria-label="Organization">
      <Link className={classes.app} to="/" activeOptions={exactly}>
        <Globe size={ICON_SIZE} /> Sites
      </Link>
      <Link className={classes.app} to="/organizations/$accountId" params={{ accountId: organization.id }}>
        <Building2 size={ICON_SIZE} /> Organization
      </Link>
    </nav>
  )
}
