import { Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { IdCard } from 'lucide-react'

import { api, result } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'
import { Empty } from '@/ui/Empty'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { useListing } from '@/ui/useListing'

import { AddButton } from '../AddButton'
import { RootButton } from '../RootButton'
import { ClientRow } from './ClientRow'
import { NewClientCertificate } from './NewClientCertificate'
import { clientCertificatesQuery } from './queries'

const help = (
  <p>
    They come from an authority that is your organization’s alone, and count only on this site. Give each device its
    own, so that you can revoke one without the others. A revocation holds from the next request on, even on a
    connection that is open.
  </p>
)

export function ClientCertificates({ zone }: { zone: Zone }) {
  const { page = 1, turnTo } = useListing()
  const certificates = useQuery(clientCertificatesQuery(zone, page))
  const path = `/zones/${zone.id}/client_certificates`
  return (
    <Module
      title="Client certificates"
      description="For devices and services to prove who they are (mutual TLS)."
      control={
        <Group gap="xs">
          <RootButton
            authority="client CA"
            fileName="client-ca.pem"
            read={() => result(api.GET('/zones/{zone_id}/client_certificates/root', { params: zonePath(zone.id) }))}
          >
            The edges have it already. You need it only to check these certificates somewhere else too.
          </RootButton>
          <AddButton zone={zone} label="Create a certificate">
            {(close) => <NewClientCertificate zone={zone} onClose={close} />}
          </AddButton>
        </Group>
      }
      help={help}
      api={[
        { title: 'List client certificates', path },
        { title: 'Create one', method: 'POST', path, json: { csr: 'PEM', validity_days: 365 } },
      ]}
    >
      <PagedRows
        query={certificates}
        noun="client certificate"
        onPage={turnTo}
        row={(certificate) => <ClientRow zone={zone} certificate={certificate} />}
        empty={
          <Empty icon={IdCard} title="No client certificates yet">
            Create one for each device, and then name the hosts that ask for them.
          </Empty>
        }
      />
    </Module>
  )
}
