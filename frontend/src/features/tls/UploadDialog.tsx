import { useState } from 'react'

import type { Answer } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { ApiMessage, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { FormDialog } from '@/ui/FormDialog'

import { splitKey } from './pem'
import { PemField } from './PemField'

interface Upload {
  certificate: string
  private_key: string
}

export const uploadExample: Upload = { certificate: 'PEM', private_key: 'PEM' }

interface Props<Result> {
  zone: Zone
  title: string
  action: string
  /** The present key may stay, if the new certificate is for it. */
  mayKeepKey?: boolean
  send: (upload: Upload) => Promise<Answer<{ result: Result; messages: ApiMessage[] }>>
  summary: (result: Result) => string
  onClose: () => void
}

const ANY_KEY = 'RSA or ECDSA, without a passphrase. It is stored encrypted, and never shown again.'

export function UploadDialog<Result>({ zone, send, summary, mayKeepKey, ...dialog }: Props<Result>) {
  const [upload, setUpload] = useState<Upload>({ certificate: '', private_key: '' })
  const save = useSave({ zone, send: () => send(upload), summary, onSaved: dialog.onClose, holdsSecret: true })
  const errors = formErrors(save.error, ['/certificate', '/private_key'])
  return (
    <FormDialog {...dialog} size="lg" save={save} problem={errors.rest} onSubmit={() => save.mutate()}>
      <PemField
        label="Certificate"
        kind="CERTIFICATE"
        description="With its intermediates, in any order."
        value={upload.certificate}
        error={errors.fields['/certificate']}
        onChange={(text) => {
          const { key, rest } = splitKey(text)
          setUpload(({ private_key }) => ({ certificate: rest, private_key: key ?? private_key }))
        }}
      />
      <PemField
        label="Private key"
        kind="PRIVATE KEY"
        description={mayKeepKey ? 'Leave it empty if the new certificate is for the present key.' : ANY_KEY}
        value={upload.private_key}
        error={errors.fields['/private_key']}
        onChange={(private_key) => setUpload((present) => ({ ...present, private_key }))}
      />
    </FormDialog>
  )
}
