import { NativeSelect, TextInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { PullHost, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { day } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { typedDomain } from '@/ui/names'

import { pullCertificatesQuery } from './queries'

/** As many as a zone may have. */
const ALL = 1000

export const chooseForHost = (zone: Zone, choice: { hostname: string; cert_id?: string; enabled: boolean | null }) =>
  answer(
    api.PUT('/zones/{zone_id}/origin_tls_client_auth/hostnames', {
      params: zonePath(zone.id),
      body: { config: [choice] },
    }),
  )

export function PullHostDialog({ zone, host, onClose }: { zone: Zone; host?: PullHost; onClose: () => void }) {
  const uploads = useQuery(pullCertificatesQuery(zone, 'hosts', { per_page: ALL }))
  const certificates = (uploads.data?.result ?? []).map(({ id, common_name, expires_on }) => ({
    value: id,
    label: `${common_name}, until ${day(new Date(expires_on))}`,
  }))
  const [typed, setTyped] = useState(host?.hostname ?? '')
  const [chosen, choose] = useState(host && (host.enabled && host.cert_id ? host.cert_id : ''))
  const hostname = typedDomain(typed)
  const certificateId = chosen ?? certificates[0]?.value ?? ''
  const save = useSave({
    zone,
    send: () => chooseForHost(zone, { hostname, cert_id: certificateId || undefined, enabled: certificateId !== '' }),
    summary: () => `Saved origin pulls for ${hostname}`,
    onSaved: onClose,
  })
  const errors = formErrors(save.error, ['/config/0/hostname', '/config/0/cert_id'])
  return (
    <FormDialog
      title={host ? `Origin pulls for ${host.hostname}` : 'Add a host'}
      action="Save"
      save={{ error: save.error, isPending: save.isPending || uploads.isPending }}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      {!host && (
        <TextInput
          {...verbatim}
          data-autofocus
          label="Hostname"
          placeholder={`api.${zone.ascii_name}`}
          value={typed}
          error={errors.fields['/config/0/hostname']}
          onChange={(event) => setTyped(event.currentTarget.value)}
        />
      )}
      <NativeSelect
        label="Certificate"
        description="One of those that were uploaded for hosts."
        data={[...certificates, { value: '', label: 'None' }]}
        value={certificateId}
        error={errors.fields['/config/0/cert_id'] ?? uploads.error?.message}
        onChange={(event) => choose(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
