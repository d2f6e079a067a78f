import { Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Server } from 'lucide-react'

import { may } from '@/api/permissions'
import type { PullHost, Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { DomainName } from '@/ui/DomainName'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { NoRows, Row } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { AddButton } from '../AddButton'
import { Expiry } from '../Expiry'
import { PullCertificates, UploadPullCertificate } from './PullCertificates'
import { chooseForHost, PullHostDialog } from './PullHostDialog'
import { pullHostsQuery } from './queries'

const help = (
  <p>
    Upload a certificate here, and then add the hosts whose origins should see it. A host that is listed ignores the
    site’s choice above. <code>*.example.com</code> stands for every name below, and the most specific entry counts.
  </p>
)

export function PullHosts({ zone }: { zone: Zone }) {
  const { page = 1, turnTo } = useListing('hosts-page')
  const hosts = useQuery(pullHostsQuery(zone, page))
  const path = `/zones/${zone.id}/origin_tls_client_auth/hostnames`
  const config = [{ hostname: `api.${zone.ascii_name}`, cert_id: 'ID', enabled: true }]
  return (
    <Module
      title="Origin pulls by host"
      description="Show some origins another certificate, or none."
      control={
        <Group gap="xs">
          {may(zone, 'ssl:edit') && <UploadPullCertificate zone={zone} reach="hosts" />}
          <AddButton zone={zone} label="Add a host" variant="default">
            {(close) => <PullHostDialog zone={zone} onClose={close} />}
          </AddButton>
        </Group>
      }
      help={help}
      api={[
        { title: 'List the hosts', path },
        { title: 'Choose for a host', method: 'PUT', path, json: { config } },
      ]}
    >
      <PagedRows
        query={hosts}
        noun="host"
        onPage={turnTo}
        row={(host) => <HostRow zone={zone} host={host} />}
        empty={<NoRows>Every host follows the site’s choice.</NoRows>}
      />
      <PullCertificates zone={zone} reach="hosts" />
    </Module>
  )
}

function HostRow({ zone, host }: { zone: Zone; host: PullHost }) {
  const { hostname, enabled, issuer, expires_on } = host
  const [isEditing, editing] = useDisclosure()
  return (
    <Row
      icon={<Server size={17} />}
      title={<DomainName name={hostname} />}
      detail={
        enabled && expires_on ? (
          <>
            Is shown a certificate from {issuer} · <Expiry time={expires_on} />
          </>
        ) : (
          'Is shown no certificate'
        )
      }
      aside={
        may(zone, 'ssl:edit') && (
          <Group gap="xs">
            <RowButton verb="Edit" subject={hostname} onClick={editing.open} />
            <ConfirmedButton
              zone={zone}
              verb="Remove"
              subject={hostname}
              send={() => chooseForHost(zone, { hostname, enabled: null })}
            >
              Its origin will be shown whatever the rest of the site’s origins are.
            </ConfirmedButton>
            {isEditing && <PullHostDialog zone={zone} host={host} onClose={editing.close} />}
          </Group>
        )
      }
    />
  )
}
