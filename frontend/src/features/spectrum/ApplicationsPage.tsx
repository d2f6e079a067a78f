import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Cable, Plus } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useZone } from '@/features/zones/queries'
import { DomainName } from '@/ui/DomainName'
import { Empty } from '@/ui/Empty'
import { Locked } from '@/ui/Locked'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { ApplicationDialog } from './ApplicationDialog'
import { originsOf, proxyProtocols } from './draft'
import { Problems } from './Problems'
import { APPLICATION, type Application, applicationsQuery, portsQuery } from './queries'

const help = (
  <>
    <p>
      The application’s name leads to the edges, which pass whatever comes to its port on to an origin. All sites share
      the edges’ addresses, so the operator allots ports to organizations, and a port has one application.
    </p>
    <p>
      Open connections outlast a change, unless it blocks their client or removes their port. A UDP client gets only a
      multiple of the bytes that it sends, which the operator sets, so that nobody can aim your replies at someone else.
    </p>
  </>
)

const example = { protocol: 'tcp/2222', dns: { type: 'CNAME', name: 'ssh' }, origin_direct: ['tcp://192.0.2.1:22'] }
const prefaces = { ...proxyProtocols.tcp, ...proxyProtocols.udp }

const detailOf = (application: Application) =>
  [
    `${application.protocol} to ${originsOf(application).join(', ')}`,
    application.tls !== 'off' && `${application.tls} TLS`,
    application.proxy_protocol !== 'off' && prefaces[application.proxy_protocol],
    application.ip_firewall && 'IP access rules',
  ]
    .filter(Boolean)
    .join(' · ')

export function ApplicationsPage() {
  const zone = useZone()
  const { page = 1, turnTo } = useListing()
  const [open, setOpen] = useState<{ application?: Application }>()
  const applications = useQuery(applicationsQuery(zone.id, page))
  const allotments = useQuery(portsQuery(zone.id)).data
  const allotted = allotments?.map(({ ports }) => ports).join(', ') ?? ''
  const hasNoPorts = allotments?.length === 0
  const path = `/zones/${zone.id}/spectrum/apps`
  return (
    <Module
      title="Spectrum applications"
      description={`Put SSH, a database, a game or any other TCP or UDP service behind the edges.${
        allotted && ` Your organization’s ports: ${allotted}.`
      }`}
      control={
        !may(zone, 'spectrum:edit') ? (
          <Locked>Your roles do not let you change this.</Locked>
        ) : hasNoPorts ? (
          <Locked>Ask the operator to allot ports to your organization.</Locked>
        ) : (
          <Button leftSection={<Plus size={16} />} onClick={() => setOpen({})}>
            Add an application
          </Button>
        )
      }
      help={help}
      api={[
        { title: 'List applications', path },
        { title: 'Add one', method: 'POST', path, json: example },
      ]}
    >
      <PagedRows
        query={applications}
        noun="application"
        onPage={turnTo}
        empty={
          <Empty icon={Cable} title="No applications yet">
            Web sites need none: a proxied DNS record serves those.
          </Empty>
        }
        row={(application) => <ApplicationRow application={application} onEdit={() => setOpen({ application })} />}
      />
      {open && <ApplicationDialog {...open} allotted={allotted} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function ApplicationRow({ application, onEdit }: { application: Application; onEdit: () => void }) {
  const zone = useZone()
  const { id, dns, protocol, problems } = application
  const subject = `${dns.name} on ${protocol}`
  const params = { path: { zone_id: zone.id, app_id: id } }
  return (
    <Row
      icon={<Cable size={17} />}
      title={<DomainName name={dns.name} />}
      detail={detailOf(application)}
      aside={
        may(zone, 'spectrum:edit') && (
          <Group gap="xs">
            <RowButton verb="Edit" subject={subject} onClick={onEdit} />
            <ConfirmedButton
              zone={zone}
              verb="Delete"
              subject={subject}
              send={() => answer(api.DELETE(APPLICATION, { params }))}
            >
              Its open connections end at once.
            </ConfirmedButton>
          </Group>
        )
      }
    >
      {problems.length > 0 && <Problems problems={problems} />}
    </Row>
  )
}
