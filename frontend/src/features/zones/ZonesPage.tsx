import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { getRouteApi, Link } from '@tanstack/react-router'
import { Globe, Plus, SearchX } from 'lucide-react'

import type { Zone } from '@/api/types'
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
  const { search, page } = route.useSearch()
  const navigate = route.useNavigate()
  const zones = useQuery(zonesQuery(search, page))
  const find = (text?: string) => void navigate({ search: { search: text }, replace: true })
  const addSite = (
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
      None of your sites has “{search}” in its name.
    </Empty>
  ) : (
    <Empty icon={Globe} title="Add your first site" actions={addSite}>
      Bring a domain, add or import its DNS records, and the edges will serve it.
    </Empty>
  )
  return (
    <Page title="Sites" description="Choose a site to manage, or bring a new one." aside={addSite}>
      <Module
        title="Your sites"
        description="From every organization that you belong to."
        help={help}
        api={[{ title: 'List sites', path: '/zones', query: zoneFilter(search, page) }]}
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
          onPage={(to) => void navigate({ search: { search, page: to } })}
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
          {zone.account.name} · added <TimeAgo time={zone.created_on} />
        </>
      }
      aside={<ZoneStatus zone={zone} />}
    />
  )
}
