import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { Link, Outlet, useMatchRoute, useParams, useRouter } from '@tanstack/react-router'
import { useEffect, useRef } from 'react'

import { ExpiredSignIn } from '@/features/accounts/ExpiredSignIn'
import { sessionQuery } from '@/features/accounts/session'
import { zoneQuery } from '@/features/zones/queries'
import { Logo } from '@/ui/Logo'

import { AccountMenu } from './AccountMenu'
import { apps } from './apps'
import classes from './Shell.module.css'
import { ZoneSwitcher } from './ZoneSwitcher'

export function Shell() {
  const { user, isExpired } = useSuspenseQuery(sessionQuery).data
  const { zoneId = '' } = useParams({ strict: false })
  const zone = useQuery({ ...zoneQuery(zoneId), enabled: zoneId !== '' }).data
  const matchRoute = useMatchRoute()
  const openApp = apps.find(({ to }) => matchRoute({ to }))
  const main = useFocusOnArrival()
  if (!user) return null
  return (
    <>
      <header className={classes.header}>
        <a className={classes.skip} href="#content">
          Skip to content
        </a>
        <div className={classes.bar}>
          <Link to="/" className={classes.home} aria-label="Selvedge: all sites">
            <Logo shrinksOnPhones />
          </Link>
          <ZoneSwitcher zone={zone} appPath={(openApp ?? apps[0]).to} />
          <AccountMenu user={user} />
        </div>
        {zone && (
          <nav className={classes.apps} aria-label="Apps">
            {apps.map(({ name, icon: Icon, to }) => (
              <Link
                key={name}
                className={classes.app}
                to={to}
                params={{ zoneId }}
                activeOptions={{ exact: true, includeSearch: false }}
              >
                <Icon size={17} /> {name}
              </Link>
            ))}
          </nav>
        )}
      </header>
      <main id="content" ref={main} className={classes.main} tabIndex={-1}>
        <Outlet />
      </main>
      {isExpired && <ExpiredSignIn email={user.email} />}
    </>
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
