import { NativeSelect } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { FormDialog } from '@/ui/FormDialog'

import { HostsInput } from '../Hosts'
import { IssuedDialog } from '../issuing/IssuedDialog'
import { KeyFields } from '../issuing/KeyFields'
import { useIssue } from '../issuing/useIssue'
import { validityOptions } from '../lifetime'

const validities = [7, 30, 90, 365, 730, 1095, 5475] as const

export function NewOriginCertificate({ zone, onClose }: { zone: Zone; onClose: () => void }) {
  const [hostnames, setHostnames] = useState([zone.ascii_name, `*.${zone.ascii_name}`])
  const [days, setDays] = useState<(typeof validities)[number] | undefined>(5475)
  // The type is that of the authority's signature, whatever the key. The names come from `hostnames` alone.
  const order = { hostnames, requested_validity: days, request_type: 'origin-ecc' } as const
  const { issued, errors, keyFields, dialog } = useIssue({
    zone,
    commonName: 'Origin',
    send: (csr) => answer(api.POST('/certificates', { body: { ...order, csr } })),
    nameOf: (certificate) => certificate.hostnames[0] ?? zone.ascii_name,
    pointers: ['/hostnames'],
    onClose,
  })
  if (issued) {
    return (
      <IssuedDialog issued={issued} onClose={onClose}>
        Install it on your origin (in nginx, as <code>ssl_certificate</code> and <code>ssl_certificate_key</code>), and
        then set the encryption mode to Full (strict).
      </IssuedDialog>
    )
  }
  return (
    <FormDialog {...dialog} size="lg" title="Create an origin certificate" action="Create">
      <KeyFields {...keyFields} />
      <HostsInput required initial={hostnames} error={errors['/hostnames']} onChange={setHostnames} />
      <NativeSelect
        label="Valid for"
        data={validityOptions(validities)}
        value={days}
        onChange={(event) => setDays(validities[event.currentTarget.selectedIndex])}
      />
    </FormDialog>
  )
}
