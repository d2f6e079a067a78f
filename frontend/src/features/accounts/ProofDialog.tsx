import { Loader, Modal, Stack, Text } from '@mantine/core'
import { useQuery, useQueryClient } from '@tanstack/react-query'
import { useEffect, useSyncExternalStore } from 'react'

import { isProofWanted, settleProof, watchProof } from '@/api/proof'
import { userQuery } from '@/features/organizations/queries'
import { SsoProof } from '@/features/sso/SsoSignIn'
import { Notice } from '@/ui/Notice'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { AnswerForm } from './AnswerForm'
import { presentSessionQuery } from './session'

const decline = () => settleProof(false)

/** Every open dialog listens for Escape. This listens first, so that the one beneath keeps what was typed into it. */
function declineOnEscape(event: KeyboardEvent) {
  if (event.key !== 'Escape' || !isProofWanted()) return
  event.stopImmediatePropagation()
  decline()
}

/** Opens when the API wants fresh proof for a request. The request is then sent again. */
export function ProofDialog() {
  useEffect(() => {
    addEventListener('keydown', declineOnEscape, { capture: true })
    return () => removeEventListener('keydown', declineOnEscape, { capture: true })
  }, [])
  return useSyncExternalStore(watchProof, isProofWanted) && <OpenProofDialog />
}

function OpenProofDialog() {
  const client = useQueryClient()
  const session = useQuery(presentSessionQuery)
  useReturnFocus()
  function onAnswered() {
    settleProof(true)
    // A key also opens the organizations that require one.
    void client.invalidateQueries({ queryKey: userQuery.queryKey })
  }
  return (
    <Modal opened centered title="Confirm that it is you" zIndex={400} closeOnClickOutside={false} onClose={decline}>
      <Stack>
        <Text size="sm" c="dimmed">
          This is a sensitive change. You will not be asked again for ten minutes.
        </Text>
        {session.error && <Notice tone="bad">{session.error.message}</Notice>}
        {!session.isFetchedAfterMount && <Loader role="status" aria-label="Loading the ways to confirm" />}
        {session.isFetchedAfterMount && session.data && (
          <AnswerForm path="/session/proof" methods={session.data.proofs} onAnswered={onAnswered} />
        )}
        {session.isFetchedAfterMount && session.data?.proofs.includes('sso') && <SsoProof />}
      </Stack>
    </Modal>
  )
}
