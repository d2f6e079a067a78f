import { Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { FileKey } from 'lucide-react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { CustomCertificate, Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { some } from '@/ui/format'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { showFailure } from '@/ui/toasts'

import { Expiry } from '../Expiry'
import { Hosts } from '../Hosts'
import { UploadDialog } from '../UploadDialog'

interface Props {
  zone: Zone
  certificate: CustomCertificate
  /** The one with the highest priority. */
  first?: CustomCertificate
}

export function CustomRow(props: Props) {
  const { hosts, key_type, issuer, expires_on, priority } = props.certificate
  return (
    <Row
      icon={<FileKey size={17} />}
      title={<Hosts hosts={hosts} />}
      detail={
        <>
          {key_type.toUpperCase()} from {issuer} · <Expiry time={expires_on} />
          {priority > 0 && ` · Priority ${priority}`}
        </>
      }
      aside={may(props.zone, 'ssl:edit') && <Actions {...props} />}
    />
  )
}

function Actions({ zone, certificate: { id, hosts }, first }: Props) {
  const [isReplacing, replacing] = useDisclosure()
  const subject = `the certificate for ${some(hosts)}`
  const route = '/zones/{zone_id}/custom_certificates/{certificate_id}'
  const params = { path: { zone_id: zone.id, certificate_id: id } }
  const prefer = useSave({
    zone,
    send: (priority: number) =>
      answer(
        api.PUT('/zones/{zone_id}/custom_certificates/prioritize', {
          params: zonePath(zone.id),
          body: { certificates: [{ id, priority }] },
        }),
      ),
    summary: () => `Put ${subject} first`,
    onError: showFailure('Could not change the priority'),
  })
  return (
    <Group gap="xs">
      {first && first.id !== id && (
        <RowButton
          verb="Prefer"
          subject={subject}
          loading={prefer.isPending}
          onClick={() => prefer.mutate(first.priority + 1)}
        />
      )}
      <RowButton verb="Replace" subject={subject} onClick={replacing.open} />
      <ConfirmedButton zone={zone} verb="Delete" subject={subject} send={() => answer(api.DELETE(route, { params }))}>
        Its key is erased. Its names get the next certificate that covers them, or lose HTTPS if there is none.
      </ConfirmedButton>
      {isReplacing && (
        <UploadDialog
          mayKeepKey
          zone={zone}
          title={`Replace ${subject}`}
          action="Replace"
          send={(body) => answer(api.PATCH(route, { params, body }))}
          summary={() => `Replaced ${subject}`}
          onClose={replacing.close}
        />
      )}
    </Group>
  )
}
