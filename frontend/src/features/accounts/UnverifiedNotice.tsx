import { Box, Button } from '@mantine/core'
import { useSessionStorage } from '@mantine/hooks'

import { useUser } from '@/features/organizations/queries'
import { Notice } from '@/ui/Notice'

import { MailVerification } from './profile/Address'
import { useSession } from './session'

/** It can be put off, because where the operator has set up no mail it could never be answered. */
export function UnverifiedNotice() {
  const user = useUser()
  const [isPutOff, setPutOff] = useSessionStorage({
    key: `verify-later-${user.id}`,
    defaultValue: false,
    getInitialValueInEffect: false,
  })
  const isConfined = !!useSession().confined_to
  if (user.email_verified || isPutOff || isConfined) return null
  const actions = (
    <Box display="flex" style={{ gap: 6 }}>
      <MailVerification size="xs" />
      <Button variant="subtle" size="xs" onClick={() => setPutOff(true)}>
        Later
      </Button>
    </Box>
  )
  return (
    <Box mb="lg">
      <Notice tone="info" action={actions}>
        Verify {user.email} to receive invitations here, and warnings when your sign-in changes.
      </Notice>
    </Box>
  )
}
