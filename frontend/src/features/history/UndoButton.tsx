import { Button } from '@mantine/core'

import type { Change } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { showFailure } from '@/ui/toasts'

import { sendUndo } from './queries'

/** On a receipt. It asks nothing: its user has just seen the change, and the undo has a receipt of its own. */
export function UndoButton({ accountId, change }: { accountId: string; change: Change }) {
  const save = useSave({
    organization: { id: accountId },
    send: () => sendUndo(accountId, change.id),
    summary: ({ summary }) => summary,
    onError: showFailure('Not undone'),
  })
  return (
    <Button size="compact-sm" variant="default" flex="none" loading={save.isPending} onClick={() => save.mutate()}>
      {change.summary.startsWith('Undid: ') ? 'Redo' : 'Undo'}
    </Button>
  )
}
