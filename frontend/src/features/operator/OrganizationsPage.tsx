import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Building2, Plus, SearchX } from 'lucide-react'
import { useState } from 'react'

import { api, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { accountPath } from '@/features/organizations/queries'
import { useWrite } from '@/features/organizations/useWrite'
import { ButtonLink } from '@/ui/ButtonLink'
import { Empty } from '@/ui/Empty'
import { count } from '@/ui/format'
import { Module, ModuleBody } from '@/ui/Module'
import { PagedRows } from '@/ui/PagedRows'
import { Row } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { Status } from '@/ui/Status'
import { useListing } from '@/ui/useListing'

import { InviteOwner } from './InviteOwner'
import { consentTerms, type HostedOrganization, hostedOrganizationsQuery } from './queries'

const help = (
  <>
    <p>
      You create an organization and invite its owner. Once someone has joined, only its members decide who else may.
    </p>
    <p>
      To look inside one, ask it for consent, which it gives under Settings for one role and a limited time. Your
      entering, and all that you change there, is in its audit log.
    </p>
  </>
)

const calls: ApiCall[] = [
  { title: 'List organizations', path: '/operator/organizations' },
  {
    title: 'Create an organization',
    method: 'POST',
    path: '/operator/organizations',
    json: { name: 'Example', owner_email: 'owner@example.com' },
  },
]

export function OrganizationsPage() {
  const { search, page, narrow, turnTo } = useListing()
  const organizations = useQuery(hostedOrganizationsQuery({ search, page }))
  const [inviting, setInviting] = useState<{ existing?: HostedOrganization }>()
  const create = (
    <Button leftSection={<Plus size={16} />} onClick={() => setInviting({})}>
      Create an organization
    </Button>
  )
  return (
    <Module title="Organizations" description="Seen from outside." control={create} help={help} api={calls}>
      <ModuleBody>
        <div>
          <SearchBox label="Search organizations" value={search} onChange={(text) => narrow({ search: text })} />
        </div>
      </ModuleBody>
      <PagedRows
        query={organizations}
        noun="organization"
        row={(one) => <OrganizationRow organization={one} onInvite={() => setInviting({ existing: one })} />}
        empty={
          <Empty
            icon={search ? SearchX : Building2}
            title={search ? 'No organization matches' : 'No organizations yet'}
          >
            {search ? `None has “${search}” in its name.` : 'Create the first, and invite its owner.'}
          </Empty>
        }
        onPage={turnTo}
      />
      {inviting && <InviteOwner {...inviting} onClose={() => setInviting(undefined)} />}
    </Module>
  )
}

function OrganizationRow({ organization, onInvite }: { organization: HostedOrganization; onInvite: () => void }) {
  const { id, name, members, zones, owner_invitation: invitation, consent, presence } = organization
  const visit = useWrite({
    send: () => {
      const send = presence === 'visiting' ? api.DELETE : api.POST
      return result(send('/operator/organizations/{account_id}/visit', { params: accountPath(id) }))
    },
    summary: (after) => `${after.presence === 'visiting' ? 'Entered' : 'Left'} ${name}`,
    failure: 'That did not work',
  })
  const [now] = useState(() => new Date())
  const hasExpired = invitation && new Date(invitation.expires_on) < now
  const facts = [
    ...(invitation ? [`${invitation.email} is invited`] : [count(members, 'member'), count(zones, 'site')]),
    ...(consent ? [`Lets you in ${consentTerms(consent)}`] : []),
  ]
  const step = presence === 'visiting' ? 'Leave' : presence === 'outside' && consent && 'Enter'
  const small = { variant: 'default', size: 'xs' }
  return (
    <Row
      icon={<Building2 size={17} />}
      title={name}
      detail={facts.join(' · ')}
      aside={
        <Group gap="xs">
          {organization.suspended_for && <Status tone="warning" label="Suspended" />}
          {members === 0 && (
            <>
              <Status
                tone={hasExpired ? 'bad' : 'warning'}
                label={hasExpired ? 'Invitation expired' : 'No owner yet'}
              />
              <Button {...small} aria-label={`Invite again: ${name}`} onClick={onInvite}>
                Invite again
              </Button>
            </>
          )}
          {presence !== 'outside' && (
            <>
              <Status
                tone={presence === 'member' ? 'neutral' : 'info'}
                label={presence === 'member' ? 'Member' : 'Visiting'}
              />
              <ButtonLink {...small} to="/" search={{ organization: id }} aria-label={`Open ${name}`}>
                Open
              </ButtonLink>
            </>
          )}
          <ButtonLink
            {...small}
            to="/operator/organizations/$hostedId"
            params={{ hostedId: id }}
            aria-label={`Manage ${name}`}
          >
            Manage
          </ButtonLink>
          {step && (
            <Button {...small} aria-label={`${step} ${name}`} loading={visit.isPending} onClick={() => visit.mutate()}>
              {step}
            </Button>
          )}
        </Group>
      }
    />
  )
}
