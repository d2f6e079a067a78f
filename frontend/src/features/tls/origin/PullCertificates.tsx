import { Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { FileKey } from 'lucide-react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { zonePath } from '@/features/zones/queries'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows, Row } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { AddButton } from '../AddButton'
import { Expiry } from '../Expiry'
import { UploadDialog } from '../UploadDialog'
import { pullCertificatesQuery, type PullReach, pullRoutes } from './queries'

interface Props {
  zone: Zone
  reach: PullReach
}

export function UploadPullCertificate({ zone, reach }: Props) {
  return (
    <AddButton zone={zone} label="Upload a certificate" variant="default">
      {(close) => (
        <UploadDialog
          zone={zone}
          title={`Upload a pull certificate for ${reach === 'zone' ? 'the whole site' : 'chosen hosts'}`}
          action="Upload"
          send={(body) => answer(api.POST(pullRoutes[reach], { params: zonePath(zone.id), body }))}
          summary={({ common_name }) => `Uploaded the pull certificate ${common_name}`}
          onClose={close}
        />
      )}
    </AddButton>
  )
}

export function PullCertificates({ zone, reach, inUse }: Props & { inUse?: string }) {
  const { page = 1, turnTo } = useListing(`${reach}-certificates-page`)
  const certificates = useQuery(pullCertificatesQuery(zone, reach, { page }))
  const remove = (certificate_id: string) =>
    answer(
      api.DELETE(`${pullRoutes[reach]}/{certificate_id}`, { params: { path: { zone_id: zone.id, certificate_id } } }),
    )
  return (
    <PagedRows
      query={certificates}
      noun={reach === 'zone' ? 'pull certificate' : 'host certificate'}
      onPage={turnTo}
      row={({ id, common_name, issuer, expires_on }) => (
        <Row
          icon={<FileKey size={17} />}
          title={common_name}
          detail={
            <>
              From {issuer} · <Expiry time={expires_on} />
            </>
          }
          aside={
            <Group gap="xs">
              {id === inUse && <Status tone="info" label="Chosen" />}
              {may(zone, 'ssl:edit') && (
                <ConfirmedButton
                  zone={zone}
                  verb="Delete"
                  subject={`the pull certificate ${common_name}`}
                  send={() => remove(id)}
                >
                  Its key is erased. An origin that accepts no other certificate will refuse the edges.
                </ConfirmedButton>
              )}
            </Group>
          }
        />
      )}
      empty={reach === 'zone' && <NoRows>None is uploaded.</NoRows>}
    />
  )
}
