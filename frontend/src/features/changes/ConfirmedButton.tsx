import { useDisclosure } from '@mantine/hooks'
import type { ReactNode } from 'react'

import type { Answer } from '@/api/client'
import type { ApiMessage } from '@/api/types'
import { Confirm } from '@/ui/Confirm'
import { RowButton } from '@/ui/RowButton'

import { type Target, useSave } from './useSave'

const done = { Delete: 'Deleted', Revoke: 'Revoked', Remove: 'Removed' }

interface Props {
  verb: keyof typeof done
  subject: string
  send: () => Promise<Answer<{ result: unknown; messages: ApiMessage[] }>>
  /** What will follow from it. */
  children: ReactNode
}

/** A row's button that takes something away: it asks first, and ends in a receipt. */
export function ConfirmedButton({ verb, subject, send, children, ...target }: Props & Target) {
  const [isConfirming, confirmation] = useDisclosure()
  const save = useSave({ ...target, send, summary: () => `${done[verb]} ${subject}`, onSaved: confirmation.close })
  const ask = () => {
    save.reset()
    confirmation.open()
  }
  return (
    <>
      <RowButton isDestructive verb={verb} subject={subject} onClick={ask} />
      {isConfirming && (
        <Confirm title={`${verb} ${subject}?`} action={verb} save={save} onClose={confirmation.close}>
          {children}
        </Confirm>
      )}
    </>
  )
}
