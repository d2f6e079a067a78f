import { Modal } from '@mantine/core'

import { useReturnFocus } from '@/ui/useReturnFocus'

import { ChangeDetails } from './ChangeDetails'

interface Props {
  accountId: string
  changeId: string
  onClose: () => void
}

export function ChangeDialog({ accountId, changeId, onClose }: Props) {
  useReturnFocus()
  return (
    <Modal opened title="Change" size="46rem" onClose={onClose}>
      <ChangeDetails key={changeId} accountId={accountId} changeId={changeId} onDone={onClose} />
    </Modal>
  )
}
