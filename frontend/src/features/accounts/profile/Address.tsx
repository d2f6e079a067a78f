import { Button, type ButtonProps, Group } from '@mantine/core'
import { Mail } from 'lucide-react'

import { api, result } from '@/api/client'
import type { UserDetails } from '@/api/types'
import { useWrite } from '@/features/organizations/useWrite'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

const help = (
  <p>
    Until your address is verified, whoever reads its mail can take the account by resetting the password, which also
    removes its second factors, API keys and memberships. To change your address, have the new one invited.
  </p>
)

export function Address({ user }: { user: UserDetails }) {
  const status = user.email_verified ? (
    <Status tone="good" label="Verified" />
  ) : (
    <Group gap="sm">
      <Status tone="warning" label="Not verified" />
      <MailVerification size="xs" />
    </Group>
  )
  return (
    <Module title="Email" description="You sign in with it, and reset links go to it." help={help} api={[]}>
      <Rows label="Your address">
        <Row icon={<Mail size={17} />} title={user.email} aside={status} />
      </Rows>
    </Module>
  )
}

export function MailVerification(props: ButtonProps) {
  const mail = useWrite({
    send: () => result(api.POST('/user/verification/link')),
    summary: ({ email }) => `A link is on its way to ${email}`,
    failure: 'Could not send the link',
  })
  return (
    <Button variant="default" loading={mail.isPending} onClick={() => mail.mutate()} {...props}>
      Mail me a link
    </Button>
  )
}
