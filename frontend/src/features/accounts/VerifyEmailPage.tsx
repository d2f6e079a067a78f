import { Button, Stack } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'

import { api, result } from '@/api/client'
import { ButtonLink } from '@/ui/ButtonLink'
import { Notice } from '@/ui/Notice'

import { Doorway } from './Doorway'
import { useSession } from './session'
import { SignInForm } from './SignInForm'
import { SwitchUser } from './SwitchUser'
import { useLinkToken } from './useLinkToken'

export function VerifyEmailPage() {
  const token = useLinkToken()
  const { user, isExpired } = useSession()
  const verify = useMutation({ mutationFn: () => result(api.POST('/user/verification', { body: { token } })) })
  if (!user || isExpired) {
    return (
      <Doorway
        title="Verify your address"
        description="Sign in first, to show that the account is yours too."
        footer={<Link to="/reset-password">Never made an account? Reset its password</Link>}
      >
        <SignInForm />
      </Doorway>
    )
  }
  if (verify.isSuccess) {
    return (
      <Doorway title="Your address is verified" description={`Invitations to ${user.email} now show in the dashboard.`}>
        <ButtonLink to="/" size="md" fullWidth reloadDocument>
          Go to your sites
        </ButtonLink>
      </Doorway>
    )
  }
  return (
    <Doorway
      title="Verify your address"
      description={`You are signed in as ${user.email}.`}
      footer={<Link to="/">Go to your sites</Link>}
    >
      <Stack gap="xs">
        {verify.error && <Notice tone="bad">{verify.error.message}</Notice>}
        <Button size="md" loading={verify.isPending} onClick={() => verify.mutate()}>
          This is my address
        </Button>
        <SwitchUser />
      </Stack>
    </Doorway>
  )
}
