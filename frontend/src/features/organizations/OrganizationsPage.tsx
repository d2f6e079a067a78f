import { Button, Group } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { Building2, SearchX } from 'lucide-react'

import { api, result } from '@/api/client'
import type { Membership } from '@/api/types'
import { Confirm } from '@/ui/Confirm'
import { Empty } from '@/ui/Empty'
import { day, list } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Page } from '@/ui/Page'
import { Pager, pageOf } from '@/ui/Pager'
import { Row, Rows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { Status } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { CreateOrganization } from './CreateOrganization'
import { Invitations } from './Invitations'
import { NoOrganization } from './NoOrganization'
import { membershipPath, membershipsQuery, useUser } from './queries'
import { withName } from './useOrganization'
import { useWrite } from './useWrite'

const help = (
  <p>
    An organization owns sites, and its members share them without sharing a password. The API calls it an account. Your
    roles in one give you nothing in another. Its last Super Administrator cannot leave.
  </p>
)

export function OrganizationsPage() {
  const user = useUser()
  const memberships = useQuery(membershipsQuery('accepted'))
  return (
    <Page
      title="Organizations"
      description="The teams that you belong to."
      aside={user.can_create_accounts && user.organizations.length > 0 && <CreateOrganization />}
    >
      <Invitations />
      <Module
        title="Your organizations"
        description="With your roles in each."
        help={help}
        api={[{ title: 'List your memberships', path: '/memberships' }]}
      >
        <Loaded query={memberships} what="organizations">
          {(all) => (all.length === 0 ? <NoOrganization /> : <Memberships all={all} />)}
        </Loaded>
      </Module>
    </Page>
  )
}

function Memberships({ all }: { all: Membership[] }) {
  const { search, page, narrow, turnTo } = useListing()
  const named = all.map((membership) => ({ ...membership, name: membership.account.name }))
  const { items, info } = pageOf(withName(named, search), page)
  return (
    <>
      <ModuleBody>
        <div>
          <SearchBox label="Search organizations" value={search} onChange={(text) => narrow({ search: text })} />
        </div>
      </ModuleBody>
      {info.total_count === 0 ? (
        <Empty icon={SearchX} title="No organization matches">
          None of yours has “{search}” in its name.
        </Empty>
      ) : (
        <Rows label="Organizations">
          {items.map((membership) => (
            <MembershipRow key={membership.id} membership={membership} />
          ))}
        </Rows>
      )}
      <Pager info={info} noun="organization" onChange={turnTo} />
    </>
  )
}

function MembershipRow({ membership }: { membership: Membership }) {
  const { id, account, roles, barred, ends_on, api_access_enabled } = membership
  const [isLeaving, leaving] = useDisclosure()
  const leave = useWrite({
    send: () => result(api.DELETE('/memberships/{membership_id}', { params: membershipPath(id) })),
    summary: () => `Left ${account.name}`,
  })
  const terms = [list(roles), ends_on && `until ${day(new Date(ends_on))}`, !api_access_enabled && 'no API access']
  return (
    <Row
      icon={<Building2 size={17} />}
      title={
        <Link to="/" search={{ organization: account.id }}>
          {account.name}
        </Link>
      }
      detail={terms.filter(Boolean).join(' · ')}
      aside={
        <Group gap="xs">
          {barred && <Status tone="warning" label="Needs a stronger sign-in" />}
          <Button size="xs" variant="default" aria-label={`Leave ${account.name}`} onClick={leaving.open}>
            Leave
          </Button>
          {isLeaving && (
            <Confirm title={`Leave ${account.name}?`} action="Leave organization" save={leave} onClose={leaving.close}>
              You and your API tokens will lose access to its sites at once. Only a new invitation brings you back.
            </Confirm>
          )}
        </Group>
      }
    />
  )
}
