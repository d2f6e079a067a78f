import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { getRouteApi, Link } from '@tanstack/react-router'
import { Globe, Plus, SearchX } from 'lucide-react'

import { may } from '@/api/permissions'
import type { OwnOrganization, Zone } from '@/api/types'
import { Barred } from '@/features/organizations/Barred'
import { Invitations } from '@/features/organizations/Invitations'
import { NoOrganization } from '@/features/organizations/NoOrganization'
import { useCurrentOrganization } from '@/features/organizations/useOrganization'
import { ButtonLink } from '@/ui/ButtonLink'
import { DomainName } from '@/ui/DomainName'
import { Empty } from '@/ui/Empty'
import { Module, ModuleBody } from '@/ui/Module'
import { Page } from '@/ui/Page'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { TimeAgo } from '@/ui/TimeAgo'

import { zoneFilter, zonesQuery } from './queries'
import { ZoneStatus } from './ZoneStatus'

const route = getRouteApi('/signed-in/')

const help = (
  <>
    <p>A site is a domain with all the names beneath it. The API calls it a zone.</p>
    <p>
      A <b>pending</b> site is not served until you prove that you control it. A <b>paused</b> site is answered in DNS
      but not proxied. A <b>moved</b> site no longer points at its name servers here.
    </p>
  </>
)

export function ZonesPage() {
  const organization = useCurrentOrganization()
  if (organization?.barred) return <Barred name={organization.name} reason={organization.barred.message} />
  if (organization) return <Sites key={organization.id} organization={organization} />
  return (
    <>
      <Invitations />
      <NoOrganization fillsPage />
    </>
  )
}

function Sites({ organization }: { organization: OwnOrganization }) {
  const { search, page } = route.useSearch()
  const navigate = route.useNavigate()
  const wanted = { accountId: organization.id, search, page }
  const zones = useQuery(zonesQuery(wanted))
  const find = (text?: string) =>
    void navigate({ search: { organization: organization.id, search: text }, replace: true })
  const addSite = may(organization, 'zone:edit') && (
    <ButtonLink to="/add-site" leftSection={<Plus size={16} />}>
      Add a site
    </ButtonLink>
  )
  const nothing = search ? (
    <Empty
      icon={SearchX}
      title="No site matches"
      actions={
        <Button variant="default" onClick={() => find()}>
          Show all sites
        </Button>
      }
    >
      No site of {organization.name} has “{search}” in its name.
    </Empty>
  ) : addSite ? (
    <Empty icon={Globe} title="Add your first site" actions={addSite}>
      Bring a domain, add or import its DNS records, and the edges will serve it.
    </Empty>
  ) : (
    <Empty icon={Globe} title="No sites to show">
      {organization.name} has none that your roles include, and they do not let you add one.
    </Empty>
  )
  return (
    <Page
      title="Sites"
      description={addSite ? 'Choose a site to manage, or bring a new one.' : 'Choose a site.'}
      aside={addSite}
    >
      <Invitations />
      <Module
        title="Your sites"
        description={`In ${organization.name}.`}
        help={help}
        api={[{ title: 'List sites', path: '/zones', query: zoneFilter(wanted) }]}
      >
        <ModuleBody>
          <div>
            <SearchBox label="Search sites" value={search} onChange={find} />
          </div>
        </ModuleBody>
        <PagedRows
          query={zones}
          noun="site"
          row={(zone) => <ZoneRow zone={zone} />}
          empty={nothing}
          onPage={(to) => void navigate({ search: { organization: organization.id, search, page: to } })}
        />
      </Module>
    </Page>
  )
}

function ZoneRow({ zone }: { zone: Zone }) {
  return (
    <Row
      icon={<Globe size={17} />}
      title={
        <Link to="/zones/$zoneId" params={{ zoneId: zone.id }}>
          <DomainName name={zone.ascii_name} />
        </Link>
      }
      detail={
        <>
          Added <TimeAgo time={zone.created_on} />
        </>
      }
      aside={<ZoneStatus zone={zone} />}
    />
  )
}
