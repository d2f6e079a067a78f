import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { MailOpen } from 'lucide-react'

import { api, result } from '@/api/client'
import type { Membership } from '@/api/types'
import { day, list } from '@/ui/format'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'

import { membershipPath, membershipsQuery } from './queries'
import { useWrite } from './useWrite'

const help = (
  <p>
    An organization that you join sees your name, your address, whether you have a second factor, and what you do there.
    Its sign-in timeouts then apply to you. You can leave at any time.
  </p>
)

/** Shows only while there are any. */
export function Invitations() {
  const invitations = useQuery(membershipsQuery('pending')).data ?? []
  if (invitations.length === 0) return null
  return (
    <Module
      title="Invitations"
      description="These organizations ask you to join."
      help={help}
      api={[{ title: 'List your invitations', path: '/memberships', query: { status: 'pending' } }]}
    >
      <Rows label="Invitations">
        {invitations.map((invitation) => (
          <Invitation key={invitation.id} invitation={invitation} />
        ))}
      </Rows>
    </Module>
  )
}

function Invitation({ invitation: { id, account, roles, ends_on } }: { invitation: Membership }) {
  const navigate = useNavigate()
  const reply = useWrite({
    send: (status: 'accepted' | 'rejected') =>
      result(api.PUT('/memberships/{membership_id}', { params: membershipPath(id), body: { status } })),
    summary: ({ status }) => `${status === 'accepted' ? 'Joined' : 'Declined to join'} ${account.name}`,
    onSaved: ({ status }) => status === 'accepted' && navigate({ to: '/', search: { organization: account.id } }),
    failure: 'Could not answer the invitation',
  })
  return (
    <Row
      icon={<MailOpen size={17} />}
      title={account.name}
      detail={`As ${list(roles)}${ends_on ? `, until ${day(new Date(ends_on))}` : ''}`}
      aside={
        <Group gap="xs">
          <Button
            size="xs"
            variant="default"
            aria-label={`Decline ${account.name}`}
            disabled={reply.isPending}
            onClick={() => reply.mutate('rejected')}
          >
            Decline
          </Button>
          <Button
            size="xs"
            aria-label={`Join ${account.name}`}
            disabled={reply.isPending}
            onClick={() => reply.mutate('accepted')}
          >
            Join
          </Button>
        </Group>
      }
    />
  )
}
