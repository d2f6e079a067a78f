import { useQuery } from '@tanstack/react-query'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'
import { some } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { NoRows } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { AddButton } from '../AddButton'
import { UploadDialog, uploadExample } from '../UploadDialog'
import { CustomRow } from './CustomRow'
import { customCertificatesQuery } from './queries'

const help = (
  <>
    <p>
      It may come from any authority, a private one too, and all its names must be in this site. Where several cover a
      name, the first in this list that the visitor can use is served.
    </p>
    <p>
      Nobody renews it for you, but you are warned by e-mail before it expires. Replacing it leaves no gap, and a
      refused upload changes nothing.
    </p>
  </>
)

export function CustomCertificates({ zone }: { zone: Zone }) {
  const { page = 1, turnTo } = useListing('custom-page')
  const certificates = useQuery(customCertificatesQuery(zone, page))
  const first = useQuery(customCertificatesQuery(zone, 1)).data?.result[0]
  const path = `/zones/${zone.id}/custom_certificates`
  return (
    <Module
      title="Custom certificates"
      description="Your own certificates. They come before the managed ones."
      control={
        <AddButton zone={zone} label="Upload a certificate">
          {(close) => (
            <UploadDialog
              zone={zone}
              title="Upload a certificate"
              action="Upload"
              send={(body) =>
                answer(api.POST('/zones/{zone_id}/custom_certificates', { params: zonePath(zone.id), body }))
              }
              summary={({ hosts }) => `Uploaded a certificate for ${some(hosts)}`}
              onClose={close}
            />
          )}
        </AddButton>
      }
      help={help}
      api={[
        { title: 'List custom certificates', path },
        { title: 'Upload one', method: 'POST', path, json: uploadExample },
      ]}
    >
      <PagedRows
        query={certificates}
        noun="custom certificate"
        onPage={turnTo}
        row={(certificate) => <CustomRow zone={zone} certificate={certificate} first={first} />}
        empty={<NoRows>No custom certificates. Most sites need none.</NoRows>}
      />
    </Module>
  )
}
