import { Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { ShieldCheck } from 'lucide-react'

import { answer, api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { OriginCertificate, Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { zonePath } from '@/features/zones/queries'
import { Empty } from '@/ui/Empty'
import { day, some } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { AddButton } from '../AddButton'
import { Expiry } from '../Expiry'
import { Hosts } from '../Hosts'
import { fileStem } from '../pem'
import { savePem } from '../PemFile'
import { RootButton } from '../RootButton'
import { NewOriginCertificate } from './NewOriginCertificate'
import { originCertificatesQuery } from './queries'

const help = (
  <p>
    Only the edges trust these certificates, and only for this site. A browser that reaches your origin directly, as
    when the proxy is paused or a record is DNS only, shows a warning.
  </p>
)

export function OriginCertificates({ zone }: { zone: Zone }) {
  const { page = 1, turnTo } = useListing()
  const certificates = useQuery(originCertificatesQuery(zone, page))
  const example = { csr: 'PEM', hostnames: [zone.ascii_name], request_type: 'origin-ecc', requested_validity: 365 }
  return (
    <Module
      title="Origin certificates"
      description="Free certificates for your origin, which Full (strict) accepts."
      control={
        <Group gap="xs">
          <RootButton
            authority="Origin CA"
            fileName="origin-ca.pem"
            read={() => result(api.GET('/zones/{zone_id}/origin_ca/root', { params: zonePath(zone.id) }))}
          >
            Some servers and hosting panels ask for it beside an origin certificate. Most do not need it.
          </RootButton>
          <AddButton zone={zone} label="Create a certificate">
            {(close) => <NewOriginCertificate zone={zone} onClose={close} />}
          </AddButton>
        </Group>
      }
      help={help}
      api={[
        { title: 'List origin certificates', path: '/certificates', query: { zone_id: zone.id } },
        { title: 'Create one', method: 'POST', path: '/certificates', json: example },
      ]}
    >
      <PagedRows
        query={certificates}
        noun="origin certificate"
        onPage={turnTo}
        row={(certificate) => <CertificateRow zone={zone} certificate={certificate} />}
        empty={
          <Empty icon={ShieldCheck} title="No origin certificates yet">
            Create one, install it on your origin, and set the encryption mode to Full (strict).
          </Empty>
        }
      />
    </Module>
  )
}

function CertificateRow({ zone, certificate }: { zone: Zone; certificate: OriginCertificate }) {
  const { id, hostnames, issued_on, expires_on } = certificate
  const subject = `the certificate for ${some(hostnames)}`
  const file = { text: certificate.certificate, fileName: `${fileStem(hostnames[0] ?? '')}.pem` }
  const revoke = () =>
    answer(api.DELETE('/certificates/{certificate_id}', { params: { path: { certificate_id: id } } }))
  return (
    <Row
      icon={<ShieldCheck size={17} />}
      title={<Hosts hosts={hostnames} />}
      detail={
        <>
          Issued {day(new Date(issued_on))} · <Expiry time={expires_on} />
        </>
      }
      aside={
        <Group gap="xs">
          <RowButton verb="Download" subject={subject} onClick={() => savePem(file)} />
          {may(zone, 'ssl:edit') && (
            <ConfirmedButton zone={zone} verb="Revoke" subject={subject} send={revoke}>
              The edges stop trusting it, for good. Under Full (strict), visitors get error 526 from an origin that
              still shows it, so install its successor first.
            </ConfirmedButton>
          )}
        </Group>
      }
    />
  )
}
