import { Button, Group, NativeSelect } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import { getRouteApi } from '@tanstack/react-router'
import { SearchX, UserRoundPlus } from 'lucide-react'

import { may } from '@/api/permissions'
import { requiredFactor } from '@/features/organizations/factors'
import { organizationQuery } from '@/features/organizations/queries'
import { useOrganization } from '@/features/organizations/useOrganization'
import { rolesQuery } from '@/features/roles/queries'
import { Empty } from '@/ui/Empty'
import { Locked } from '@/ui/Locked'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { SearchBox } from '@/ui/SearchBox'

import { InviteMember } from './InviteMember'
import { MemberRow } from './MemberRow'
import { type MemberFilter, membersQuery, statusParam } from './queries'

const route = getRouteApi('/signed-in/organizations/$accountId/members')

const help = (
  <>
    <p>
      A member’s roles add up, and each applies to the whole organization or to chosen sites. A change takes effect on
      their next request, and limits their API tokens too.
    </p>
    <p>
      Nobody can give a permission that they do not hold, or change a member who holds more. An invitation works once,
      for seven days, and only for its address.
    </p>
  </>
)

const statuses = [
  { value: '', label: 'Everyone' },
  { value: 'accepted', label: 'Joined' },
  { value: 'pending', label: 'Invited' },
]

export function MembersPage() {
  const organization = useOrganization()
  const filter = route.useSearch()
  const navigate = route.useNavigate()
  const members = useQuery(membersQuery(organization.id, filter))
  const required = requiredFactor(useSuspenseQuery(organizationQuery(organization.id)).data)
  const example = useSuspenseQuery(rolesQuery(organization.id)).data.find(({ name }) => name === 'DNS')
  const [isInviting, inviting] = useDisclosure()
  const narrow = (part: MemberFilter) =>
    void navigate({ search: { ...filter, page: undefined, ...part }, replace: !part.page, resetScroll: !!part.page })
  const path = `/accounts/${organization.id}/members`
  return (
    <Module
      title="Members"
      description="Who has access, to what, and for how long."
      control={
        may(organization, 'member:edit') ? (
          <Button leftSection={<UserRoundPlus size={16} />} onClick={inviting.open}>
            Invite a member
          </Button>
        ) : (
          <Locked>Your roles do not let you invite or change members.</Locked>
        )
      }
      help={help}
      api={[
        { title: 'List these members', path, query: { ...filter } },
        { title: 'Invite for DNS', method: 'POST', path, json: { email: 'name@example.com', roles: [example?.id] } },
      ]}
    >
      {isInviting && <InviteMember onClose={inviting.close} />}
      <ModuleBody>
        <Group gap="xs" role="search">
          <SearchBox label="Search by email" value={filter.search} onChange={(search) => narrow({ search })} />
          <NativeSelect
            aria-label="Filter by status"
            data={statuses}
            value={filter.status ?? ''}
            onChange={(event) => narrow({ status: statusParam(event.currentTarget.value) })}
          />
        </Group>
      </ModuleBody>
      <PagedRows
        query={members}
        noun="member"
        row={(member) => <MemberRow member={member} required={required} />}
        onPage={(page) => narrow({ page })}
        empty={
          <Empty icon={SearchX} title="Nobody matches">
            Try a part of the address, or another status.
          </Empty>
        }
      />
    </Module>
  )
}
