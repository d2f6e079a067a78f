import { NativeSelect, TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { IssuedDialog } from '../issuing/IssuedDialog'
import { KeyFields } from '../issuing/KeyFields'
import { useIssue } from '../issuing/useIssue'
import { validityOptions } from '../lifetime'
import { nameOf } from './ClientRow'

const validities = validityOptions([7, 30, 90, 365, 730, 1825, 3650])
/** RFC 5280's bound on a common name. */
const MAX_NAME = 64

export function NewClientCertificate({ zone, onClose }: { zone: Zone; onClose: () => void }) {
  const [name, setName] = useState('')
  const [validity_days, setDays] = useState(365)
  const params = zonePath(zone.id)
  const { issued, source, keyFields, dialog } = useIssue({
    zone,
    commonName: name.trim(),
    send: (csr) => answer(api.POST('/zones/{zone_id}/client_certificates', { params, body: { csr, validity_days } })),
    nameOf,
    pointers: [],
    onClose,
  })
  if (issued) {
    return (
      <IssuedDialog issued={issued} onClose={onClose}>
        curl takes the files as <code>--cert</code> and <code>--key</code>. For a browser, join them with{' '}
        <code>openssl pkcs12 -export</code> and import the result.
      </IssuedDialog>
    )
  }
  return (
    <FormDialog {...dialog} size="lg" title="Create a client certificate" action="Create">
      <KeyFields {...keyFields} />
      {source.kind !== 'own' && (
        <TextInput
          {...verbatim}
          data-autofocus
          required
          withAsterisk={false}
          pattern=".*\S.*"
          maxLength={MAX_NAME}
          label="Name"
          description="Whose it is. This becomes the certificate’s common name."
          placeholder="warehouse-scanner-7"
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
      )}
      <NativeSelect
        label="Valid for"
        data={validities}
        value={validity_days}
        onChange={(event) => setDays(Number(event.currentTarget.value))}
      />
    </FormDialog>
  )
}
