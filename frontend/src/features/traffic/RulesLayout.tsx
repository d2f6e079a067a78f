import { Navigate, Outlet } from '@tanstack/react-router'
import { CornerUpRight, FileInput, FileOutput, PencilLine, Signpost } from 'lucide-react'

import { may } from '@/api/permissions'
import { EditPermission } from '@/features/firewall/owner'
import { useCurrentOrganization } from '@/features/organizations/useOrganization'
import { useZone } from '@/features/zones/queries'
import { ZoneWarning } from '@/features/zones/ZoneWarning'
import { ButtonLink } from '@/ui/ButtonLink'
import { DomainName } from '@/ui/DomainName'
import { TabbedPage, useOpenTab } from '@/ui/TabbedPage'

const tabs = [
  { name: 'Redirects', icon: CornerUpRight, to: '/zones/$zoneId/rules', area: 'redirects' },
  { name: 'Page rules', icon: Signpost, to: '/zones/$zoneId/rules/page-rules', area: 'page_rules' },
  { name: 'URL rewrites', icon: PencilLine, to: '/zones/$zoneId/rules/rewrites', area: 'transforms' },
  { name: 'Request headers', icon: FileInput, to: '/zones/$zoneId/rules/request-headers', area: 'transforms' },
  { name: 'Response headers', icon: FileOutput, to: '/zones/$zoneId/rules/response-headers', area: 'transforms' },
] as const

export function RulesLayout() {
  const zone = useZone()
  const organization = useCurrentOrganization()
  const open = useOpenTab(tabs) ?? tabs[0]
  const allowed = tabs.filter(({ area }) => may(zone, `${area}:read`))
  if (allowed[0] && !allowed.includes(open)) return <Navigate to={allowed[0].to} params={{ zoneId: zone.id }} replace />
  return (
    <TabbedPage
      title="Rules"
      subject={zone.ascii_name}
      description={
        <>
          Where the visitors of <DomainName name={zone.ascii_name} /> are sent, and what changes on the way.
        </>
      }
      aside={
        organization &&
        may(organization, 'bulk_redirects:read') && (
          <ButtonLink
            variant="default"
            to="/organizations/$accountId/redirects"
            params={{ accountId: organization.id }}
          >
            Bulk redirects
          </ButtonLink>
        )
      }
      tabs={allowed}
    >
      <ZoneWarning zone={zone} />
      <EditPermission.Provider value={`${open.area}:edit`}>
        <Outlet />
      </EditPermission.Provider>
    </TabbedPage>
  )
}
