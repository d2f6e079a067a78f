import { Box, Button, Stack } from '@mantine/core'
import { useQueryClient } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { useEffect, useState } from 'react'

import { Held } from '@/api/errors'
import { Report, showToast } from '@/ui/toasts'

/**
 * Gives a receipt for any write that waits for approval, whichever form sent it. Returns a key for the page: drawn
 * anew, it closes that form and shows what is live.
 */
export function useHeldChange(accountId: string | undefined) {
  const [heldSoFar, setHeldSoFar] = useState(0)
  const client = useQueryClient()
  const navigate = useNavigate()
  useEffect(
    () =>
      client.getMutationCache().subscribe((event) => {
        const error: unknown = event.type === 'updated' && event.action.type === 'error' && event.action.error
        if (!(error instanceof Held) || !accountId) return
        const params = { accountId, proposalId: error.proposalId }
        const open = () => void navigate({ to: '/organizations/$accountId/approvals/$proposalId', params })
        showToast({ role: 'status', 'aria-label': 'Receipt', autoClose: false, message: <HeldReceipt onOpen={open} /> })
        setHeldSoFar((earlier) => earlier + 1)
        void client.invalidateQueries({ queryKey: ['zones'] })
      }),
    [accountId, client, navigate],
  )
  return heldSoFar
}

function HeldReceipt({ onOpen }: { onOpen: () => void }) {
  return (
    <Stack gap="xs">
      <Report tone="info" title="Waiting for approval" lines={['It is not live until a second person approves it.']} />
      <Box pl={32}>
        <Button size="xs" variant="default" onClick={onOpen}>
          See the request
        </Button>
      </Box>
    </Stack>
  )
}
