import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { Link, Outlet, useParams, useRouter, useSearch } from '@tanstack/react-router'
import { useEffect, useRef } from 'react'

import { ExpiredSignIn } from '@/features/accounts/ExpiredSignIn'
import { ProofDialog } from '@/features/accounts/ProofDialog'
import { sessionQuery } from '@/features/accounts/session'
import { UnverifiedNotice } from '@/features/accounts/UnverifiedNotice'
import { SiteNotices } from '@/features/approvals/SiteNotices'
import { StageButton } from '@/features/approvals/StageButton'
import { useHeldChange } from '@/features/approvals/useHeldChange'
import { OrganizationContext, useFollowedOrganization } from '@/features/organizations/useOrganization'
import { zoneQuery } from '@/features/zones/queries'
import { Logo } from '@/ui/Logo'

import { AccountMenu } from './AccountMenu'
import { AppRow, OrganizationRow } from './AppRow'
import { LongWork } from './LongWork'
import { OrganizationSwitcher } from './OrganizationSwitcher'
import { PaletteButton } from './palette/PaletteButton'
import classes from './Shell.module.css'
import { ZoneSwitcher } from './ZoneSwitcher'

export function Shell() {
  const { user, isExpired } = useSuspenseQuery(sessionQuery).data
  const { zoneId = '', accountId } = useParams({ strict: false })
  const zone = useQuery({ ...zoneQuery(zoneId), enabled: zoneId !== '' }).data
  const asked = useSearch({ from: '/signed-in/', shouldThrow: false })?.organization
  const organization = useFollowedOrganization(accountId ?? zone?.account.id ?? asked)
  const main = useFocusOnArrival()
  const heldSoFar = useHeldChange(organization?.id)
  if (!user) return null
  return (
    <OrganizationContext value={organization}>
      <header className={classes.header}>
        <a className={classes.skip} href="#content">
          Skip to content
        </a>
        <div className={classes.bar} data-in-site={!!zone || undefined}>
          <Link to="/" className={classes.home} aria-label="Selvedge: all sites">
            <Logo shrinksOnPhones />
          </Link>
          {organization && (
            <div className={classes.switchers}>
              <OrganizationSwitcher current={organization} isMinor={!!zone} />
              <ZoneSwitcher key={organization.id} organization={organization} zone={zone} />
            </div>
          )}
          <div className={classes.tools}>
            <PaletteButton zone={zone} />
            {zone && <StageButton zone={zone} className={classes.tool} />}
            <AccountMenu user={user} />
          </div>
        </div>
        {zone ? <AppRow zone={zone} /> : organization && <OrganizationRow organization={organization} />}
      </header>
      <main id="content" ref={main} className={classes.main} tabIndex={-1}>
        <UnverifiedNotice />
        {zoneId && <SiteNotices zoneId={zoneId} accountId={zone?.account.id} />}
        <Outlet key={heldSoFar} />
      </main>
      <LongWork />
      <ProofDialog />
      {isExpired && <ExpiredSignIn email={user.email} />}
    </OrganizationContext>
  )
}

/** After a move to another page, the keyboard and screen readers start at its content, unless it has taken the focus. */
function useFocusOnArrival() {
  const main = useRef<HTMLElement>(null)
  const router = useRouter()
  useEffect(
    () =>
      router.subscribe('onRendered', ({ pathChanged, fromLocation }) => {
        if (!fromLocation || !pathChanged || main.current?.contains(document.activeElement)) return
        main.current?.focus({ preventScroll: true })
      }),
    [router],
  )
  return main
}
