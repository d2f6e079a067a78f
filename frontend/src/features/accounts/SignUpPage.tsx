import { Link } from '@tanstack/react-router'

import { AskForLink } from './AskForLink'
import { Doorway } from './Doorway'
import { useSession } from './session'
import { SignUpForm } from './SignUpForm'
import { useLinkToken } from './useLinkToken'

const footer = <Link to="/sign-in">Sign in instead</Link>

const refusals = {
  invitation: 'Ask an administrator of your organization to invite you.',
  closed: 'Only the operator of this Selvedge can give you an account.',
}

export function SignUpPage() {
  const token = useLinkToken()
  const mode = useSession().sign_up
  if (mode !== 'open') return <Doorway title="You need an invitation" description={refusals[mode]} footer={footer} />
  if (!token) {
    return (
      <Doorway title="Create an account" description="First, a link to show that the address is yours." footer={footer}>
        <AskForLink path="/sign_up/link" sent={(email) => `The next step is on its way to ${email}.`} />
      </Doorway>
    )
  }
  return (
    <Doorway
      title="Finish signing up"
      description="Then you can add your first site."
      footer={<Link to="/sign-up">Ask for a new link</Link>}
    >
      <SignUpForm token={token} onSignedUp={() => location.replace('/')} />
    </Doorway>
  )
}
