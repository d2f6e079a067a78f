import { Button, Modal, Text } from '@mantine/core'

import { thisPage } from '@/features/sso/queries'
import { SsoSignIn } from '@/features/sso/SsoSignIn'

import { leave, useSession } from './session'
import { SignInForm } from './SignInForm'

/** Asks for the password over the current page, so that a half-filled form survives. */
export function ExpiredSignIn({ email }: { email: string }) {
  const { proofs } = useSession()
  return (
    <Modal
      opened
      centered
      title="Your sign-in has expired"
      zIndex={500}
      withCloseButton={false}
      closeOnEscape={false}
      closeOnClickOutside={false}
      onClose={leave}
    >
      <Text size="sm" c="dimmed" mb="md">
        Sign in again to carry on. What you have typed on this page is still there.
      </Text>
      <SignInForm knownEmail={email}>{proofs.includes('sso') && <SsoSignIn next={thisPage()} />}</SignInForm>
      <Button variant="subtle" fullWidth mt="xs" onClick={leave}>
        Use another account
      </Button>
    </Modal>
  )
}
