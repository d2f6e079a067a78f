import { Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { SearchX, UserRound } from 'lucide-react'

import { Empty } from '@/ui/Empty'
import { count } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { Status, type StatusLook } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'
import { useListing } from '@/ui/useListing'

import { type HostedUser, hostedUsersQuery } from './queries'

const help = (
  <p>
    Whatever would open someone’s account is done on the server, and not here: <code>selvedge manage set_operator</code>
    , <code>reset_link</code> and <code>reset_factors</code>. Each leaves a line in the audit log.
  </p>
)

const factors: Record<HostedUser['strongest_factor'], StatusLook> = {
  password: { tone: 'neutral', label: 'No second factor' },
  code: { tone: 'good', label: 'Authenticator app' },
  security_key: { tone: 'good', label: 'Security key' },
}

export function UsersPage() {
  const { search, page, narrow, turnTo } = useListing()
  const users = useQuery(hostedUsersQuery({ search, page }))
  const calls = [{ title: 'List users', path: '/operator/users', query: { search } }]
  return (
    <Module title="Users" description="Everyone who has an account here." help={help} api={calls}>
      <ModuleBody>
        <div>
          <SearchBox label="Search users" value={search} onChange={(text) => narrow({ search: text })} />
        </div>
      </ModuleBody>
      <PagedRows
        query={users}
        noun="user"
        row={(user) => <UserRow user={user} />}
        empty={
          <Empty icon={SearchX} title="No user matches">
            No address has “{search}” in it.
          </Empty>
        }
        onPage={turnTo}
      />
    </Module>
  )
}

function UserRow({ user }: { user: HostedUser }) {
  return (
    <Row
      icon={<UserRound size={17} />}
      title={user.email}
      detail={
        <>
          {count(user.organizations, 'organization')} · Joined <TimeAgo time={user.created_on} />
        </>
      }
      aside={
        <Group gap="xs">
          {user.is_operator && <Status tone="info" label="Operator" />}
          {!user.email_verified && <Status tone="warning" label="Unverified" />}
          <Status {...factors[user.strongest_factor]} />
        </Group>
      }
    />
  )
}
