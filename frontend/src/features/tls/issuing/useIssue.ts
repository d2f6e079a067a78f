import { useState } from 'react'

import type { Answer } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { ApiMessage, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'

import type { Issued } from './IssuedDialog'
import { firstKeySource, requestFrom } from './keySource'

interface Options<Result> {
  zone: Zone
  commonName: string
  send: (csr: string) => Promise<Answer<{ result: Result; messages: ApiMessage[] }>>
  nameOf: (result: Result) => string
  /** Those of the form's own fields. */
  pointers: string[]
  onClose: () => void
}

/** Has one of our authorities sign a request, for a key that is made here or for the user's own. */
export function useIssue<Result extends { certificate: string }>(options: Options<Result>) {
  const { zone, commonName, send, nameOf, pointers, onClose } = options
  const [source, setSource] = useState(firstKeySource)
  const [issued, setIssued] = useState<Issued>()
  const save = useSave({
    zone,
    send: async () => {
      const { csr, key } = await requestFrom(source, commonName)
      const answer = await send(csr)
      const { result } = answer.data
      setIssued({ name: nameOf(result), certificate: result.certificate, key })
      return answer
    },
    summary: (result) => `Issued a certificate for ${nameOf(result)}`,
    holdsSecret: true,
  })
  const errors = formErrors(save.error, source.kind === 'own' ? [...pointers, '/csr'] : pointers)
  return {
    issued,
    source,
    errors: errors.fields,
    keyFields: { source, error: errors.fields['/csr'], onChange: setSource },
    dialog: {
      save,
      problem: errors.rest,
      onSubmit: () => save.mutate(),
      // Closing now would throw away the key of a certificate that is being issued.
      onClose: () => {
        if (!save.isPending) onClose()
      },
    },
  }
}
