import { Checkbox, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Globe } from 'lucide-react'

import type { ApiCall } from '@/api/curl'
import { DomainName } from '@/ui/DomainName'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { Status, type StatusLook } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { type HostedZone, hostedZonesQuery } from './queries'
import { SuspensionButton, suspensionHelp } from './Suspension'

const POLL_MS = 1000

const calls: ApiCall[] = [
  { title: 'Find the site of a host', path: '/operator/zones?search=www.example.com' },
  { title: 'Suspend it', method: 'PUT', path: '/operator/zones/ZONE_ID/suspension', json: { reason: 'Phishing' } },
]

const isSuspended = (zone: HostedZone) => Boolean(zone.suspended_for || zone.account_suspended_for)

function statusOf(zone: HostedZone): StatusLook {
  if (!isSuspended(zone))
    return zone.is_served ? { tone: 'good', label: 'Served' } : { tone: 'neutral', label: 'Unproved' }
  if (zone.receipt === 'refused') return { tone: 'bad', label: 'Suspended, but an edge refused' }
  return { tone: 'warning', label: zone.receipt === 'live' ? 'Suspended' : 'Suspending' }
}

/** Of every organization, or of one. */
export function SitesPage({ accountId }: { accountId?: string }) {
  const { params, search, page, narrow, turnTo } = useListing()
  const onlySuspended = params.show === 'suspended'
  const zones = useQuery({
    ...hostedZonesQuery({ search, page, account_id: accountId, suspended: onlySuspended || undefined }),
    refetchInterval: ({ state }) =>
      state.data?.result.some((zone) => isSuspended(zone) && zone.receipt === 'publishing') ? POLL_MS : false,
  })
  return (
    <Module title="Sites" description="Seen from outside." help={suspensionHelp} api={calls}>
      <ModuleBody>
        <Group>
          <SearchBox label="Search sites" value={search} onChange={(text) => narrow({ search: text })} />
          <Checkbox
            label="Only suspended"
            checked={onlySuspended}
            onChange={() => narrow({ show: onlySuspended ? undefined : 'suspended' })}
          />
        </Group>
      </ModuleBody>
      <PagedRows
        query={zones}
        noun="site"
        row={(zone) => (
          <Row
            icon={<Globe size={17} />}
            title={<DomainName name={zone.name} />}
            detail={[
              zone.account.name,
              zone.suspended_for,
              zone.account_suspended_for && `The organization is suspended: ${zone.account_suspended_for}`,
            ]
              .filter(Boolean)
              .join(' · ')}
            aside={
              <Group gap="xs">
                <Status {...statusOf(zone)} />
                <SuspensionButton kind="site" subject={zone} />
              </Group>
            }
          />
        )}
        empty={<NoRows>{search || onlySuspended ? 'No site matches.' : 'There are none yet.'}</NoRows>}
        onPage={turnTo}
      />
    </Module>
  )
}
