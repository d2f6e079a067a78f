import { Group } from '@mantine/core'
import { IdCard } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { ClientCertificate, Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useSave } from '@/features/changes/useSave'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { Expiry } from '../Expiry'
import { fileStem } from '../pem'
import { savePem } from '../PemFile'

const ROUTE = '/zones/{zone_id}/client_certificates/{certificate_id}'

/** A request's subject need not have a common name. */
export const nameOf = ({ common_name, organization }: ClientCertificate) => common_name || organization || 'Unnamed'

export function ClientRow({ zone, certificate }: { zone: Zone; certificate: ClientCertificate }) {
  const [now] = useState(() => new Date())
  const name = nameOf(certificate)
  const subject = `the certificate of ${name}`
  const params = { path: { zone_id: zone.id, certificate_id: certificate.id } }
  const restore = useSave({
    zone,
    send: () => answer(api.PATCH(ROUTE, { params, body: { reactivate: true } })),
    summary: () => `Restored ${subject}`,
    onError: showFailure(`Could not restore ${subject}`),
  })
  const isRevoked = certificate.status === 'revoked'
  const mayEdit = may(zone, 'ssl:edit') && new Date(certificate.expires_on) > now
  const file = { text: certificate.certificate, fileName: `${fileStem(name)}.pem` }
  return (
    <Row
      icon={<IdCard size={17} />}
      title={name}
      detail={
        <>
          <Expiry time={certificate.expires_on} /> · SHA-256{' '}
          <code title={certificate.fingerprint_sha256}>{certificate.fingerprint_sha256.slice(0, 16)}…</code>
        </>
      }
      aside={
        <Group gap="xs">
          {isRevoked && <Status tone="bad" label="Revoked" />}
          <RowButton verb="Download" subject={subject} onClick={() => savePem(file)} />
          {mayEdit && isRevoked && (
            <RowButton verb="Restore" subject={subject} loading={restore.isPending} onClick={() => restore.mutate()} />
          )}
          {mayEdit && !isRevoked && (
            <ConfirmedButton
              zone={zone}
              verb="Revoke"
              subject={subject}
              send={() => answer(api.DELETE(ROUTE, { params }))}
            >
              The edges stop accepting it from its next request on. You can restore it until it expires.
            </ConfirmedButton>
          )}
        </Group>
      }
    />
  )
}
