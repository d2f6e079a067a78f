import { Button } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'

import { showFailure } from '@/ui/toasts'

import { signOut } from './session'

/** Signs out and stays on the page, whose link is meant for someone else. */
export function SwitchUser() {
  const signingOut = useMutation({
    mutationFn: signOut,
    onSuccess: () => location.reload(),
    onError: showFailure('Could not sign out'),
  })
  return (
    <Button variant="default" size="md" loading={signingOut.isPending} onClick={() => signingOut.mutate()}>
      Use another account
    </Button>
  )
}
