import { Button, Loader, SegmentedControl, Stack } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { useState } from 'react'

import { api, result } from '@/api/client'
import { list } from '@/ui/format'
import { Notice } from '@/ui/Notice'

import { Doorway } from './Doorway'
import { useSession } from './session'
import { SignInForm } from './SignInForm'
import { SignUpForm } from './SignUpForm'
import { SwitchUser } from './SwitchUser'
import { useLinkToken } from './useLinkToken'

/** Opens the organization that was just joined or, if it requires a factor that the user lacks, the page to add one. */
async function arrive(accountId: string) {
  const user = await result(api.GET('/user')).catch(() => undefined)
  const isBarred = user?.organizations.some(({ id, barred }) => id === accountId && barred)
  location.replace(isBarred ? '/profile/security' : `/?organization=${accountId}`)
}

export function InvitationPage() {
  const token = useLinkToken()
  const { user, isExpired } = useSession()
  const lookup = useQuery({
    queryKey: ['invitation', token],
    queryFn: () => result(api.POST('/invitations/lookup', { body: { token } })),
    enabled: token !== '',
    staleTime: 'static',
  })
  if (!token || lookup.error) {
    const cause = lookup.error?.message ?? 'The link is cut short. Copy all of it from the invitation.'
    return <Doorway title="This link does not work" description={cause} footer={<Link to="/">Go to Selvedge</Link>} />
  }
  if (!lookup.data) {
    return (
      <Doorway title="Your invitation">
        <Loader role="status" aria-label="Loading the invitation" />
      </Doorway>
    )
  }
  const { account, email, roles } = lookup.data
  const signedInAs = isExpired ? undefined : user?.email
  const onJoined = () => arrive(account.id)
  return (
    <Doorway
      title={`Join ${account.name}`}
      description={`You are invited as ${list(roles)}.`}
      footer={!signedInAs && <Link to="/reset-password">Forgot your password?</Link>}
    >
      {!signedInAs && <SignUpOrIn token={token} email={email} onJoined={onJoined} />}
      {signedInAs === email && <Accept token={token} onJoined={onJoined} />}
      {signedInAs && signedInAs !== email && (
        <Stack>
          <Notice tone="warning">
            This invitation is for {email}, but you are signed in as {signedInAs}.
          </Notice>
          <SwitchUser />
        </Stack>
      )}
    </Doorway>
  )
}

interface StepProps {
  token: string
  onJoined: () => Promise<void>
}

const ways = [
  { value: 'new', label: 'I am new here' },
  { value: 'known', label: 'I have an account' },
]

/** The API does not say whether the address has an account, so the user does. */
function SignUpOrIn({ token, email, onJoined }: StepProps & { email: string }) {
  const [way, setWay] = useState(useSession().pending ? 'known' : 'new')
  return (
    <Stack>
      <SegmentedControl aria-label="Your account" fullWidth data={ways} value={way} onChange={setWay} />
      {way === 'new' ? (
        <SignUpForm token={token} invited={email} onSignedUp={onJoined} />
      ) : (
        <SignInForm knownEmail={email} />
      )}
    </Stack>
  )
}

function Accept({ token, onJoined }: StepProps) {
  const accept = useMutation({
    mutationFn: () => result(api.POST('/invitations/accept', { body: { token } })),
    onSuccess: onJoined,
  })
  return (
    <Stack>
      {accept.error && <Notice tone="bad">{accept.error.message}</Notice>}
      <Button size="md" autoFocus loading={accept.isPending || accept.isSuccess} onClick={() => accept.mutate()}>
        Accept the invitation
      </Button>
    </Stack>
  )
}
