import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'

import { HostedQuotas } from '@/features/quotas/OperatorQuotas'
import { BackLink } from '@/ui/BackLink'
import { count, day } from '@/ui/format'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { hostedOrganizationQuery } from './queries'
import { SitesPage } from './SitesPage'
import { SuspensionButton, suspensionHelp } from './Suspension'

export function HostedOrganizationPage() {
  const { hostedId: id } = useParams({ from: '/signed-in/operator/organizations/$hostedId' })
  const query = useQuery(hostedOrganizationQuery(id))
  const path = `/operator/organizations/${id}/suspension`
  return (
    <>
      <BackLink to="/operator">All organizations</BackLink>
      <Loaded query={query} what="the organization">
        {(organization) => (
          <>
            <Module
              title={organization.name}
              description={`${count(organization.members, 'member')} · Here since ${day(new Date(organization.created_on))}`}
              control={<SuspensionButton kind="organization" subject={organization} />}
              help={suspensionHelp}
              api={[
                { title: 'Suspend it', method: 'PUT', path, json: { reason: 'Unpaid since March' } },
                { title: 'Lift the suspension', method: 'DELETE', path },
              ]}
            >
              {organization.suspended_for && (
                <ModuleBody>
                  <Notice tone="warning" title="Suspended">
                    {organization.suspended_for}
                  </Notice>
                </ModuleBody>
              )}
            </Module>
            <HostedQuotas id={id} name={organization.name} />
            <SitesPage accountId={id} />
          </>
        )}
      </Loaded>
    </>
  )
}
