import { useQuery } from '@tanstack/react-query'
import { Navigate, Outlet, useParams } from '@tanstack/react-router'

import { zoneQuery } from '@/features/zones/queries'
import { ButtonLink } from '@/ui/ButtonLink'
import { NotAllowed } from '@/ui/NotAllowed'
import { useOpenTab } from '@/ui/TabbedPage'

import { apps, appsOf } from './apps'
import { ErrorPage, isRefusal, LoadingPage } from './fallbacks'

/** Opens only the apps that the member's roles include, and closes them when the site is taken away. */
export function ZoneLayout() {
  const params = useParams({ from: '/signed-in/zones/$zoneId' })
  const { data: zone, error } = useQuery(zoneQuery(params.zoneId))
  const open = useOpenTab(apps)
  if (error && (!zone || isRefusal(error))) return <ErrorPage error={error} />
  if (!zone) return <LoadingPage />

  const allowed = appsOf(zone)
  if (!open || allowed.includes(open)) return <Outlet />
  const [first] = allowed
  // Every link to a site leads to its overview.
  if (open === apps[0]) return <Navigate to={first.to} params={params} replace />
  const back = (
    <ButtonLink to={first.to} params={params}>
      Go to {first.name}
    </ButtonLink>
  )
  return <NotAllowed what={open.name} actions={back} />
}
