import { useQuery } from '@tanstack/react-query'
import { Ticket } from 'lucide-react'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'
import { useWrite } from '@/features/organizations/useWrite'
import { moment } from '@/ui/format'
import { Module } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { RowButton } from '@/ui/RowButton'
import { Row } from '@/ui/Rows'
import { useListing } from '@/ui/useListing'

import { invitationsQuery } from './queries'

const help = <p>A token is shown only once. If you have lost one, add the edge again, which ends the earlier token.</p>

export function Invitations() {
  const { page, turnTo } = useListing('invitations')
  const invitations = useQuery(invitationsQuery(page))
  if (!invitations.error && !invitations.data?.result_info.total_count) return null
  return (
    <Module
      title="Waiting to join"
      description="Tokens that no machine has used yet."
      help={help}
      api={[{ title: 'List them', path: '/operator/edge_invitations' }]}
    >
      <PagedRows
        query={invitations}
        noun="token"
        row={(invitation) => <InvitationRow {...invitation} />}
        empty={null}
        onPage={turnTo}
      />
    </Module>
  )
}

function InvitationRow({ id, name, expires_on }: components['schemas']['EdgeInvitation']) {
  const withdraw = useWrite({
    send: () =>
      result(api.DELETE('/operator/edge_invitations/{invitation_id}', { params: { path: { invitation_id: id } } })),
    summary: () => `Withdrew the token for ${name}`,
    failure: 'Could not withdraw it',
  })
  return (
    <Row
      icon={<Ticket size={17} />}
      title={name}
      detail={`Until ${moment(new Date(expires_on))}`}
      aside={
        <RowButton verb="Withdraw" subject={name} loading={withdraw.isPending} onClick={() => withdraw.mutate()} />
      }
    />
  )
}
