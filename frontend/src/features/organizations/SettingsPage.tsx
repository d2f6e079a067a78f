import { useQuery } from '@tanstack/react-query'

import { may } from '@/api/permissions'
import { OperatorAccess } from '@/features/operator/OperatorAccess'
import { OwnUsage } from '@/features/quotas/Usage'
import { Loaded } from '@/ui/Loaded'
import { Notice } from '@/ui/Notice'

import { DeleteOrganization } from './settings/DeleteOrganization'
import { Identity } from './settings/Identity'
import { RequiredFactor } from './settings/RequiredFactor'
import { Timeouts } from './settings/Timeouts'
import { Transfers } from './settings/Transfers'
import { organizationQuery } from './queries'
import { SuspendedNotice } from './SuspendedNotice'
import { useOrganization } from './useOrganization'

export function SettingsPage() {
  const details = useQuery(organizationQuery(useOrganization().id))
  return (
    <Loaded query={details} what="the settings" rows={6}>
      {(organization) => {
        const mayEdit = may(organization, 'organization:edit')
        return (
          <>
            {organization.suspended_for && <SuspendedNotice what="organization" reason={organization.suspended_for} />}
            {!mayEdit && (
              <Notice tone="neutral">
                Your roles let you see these settings, but not change them. A Super Administrator can.
              </Notice>
            )}
            <Identity organization={organization} />
            <RequiredFactor organization={organization} />
            <Timeouts organization={organization} />
            <OwnUsage />
            <OperatorAccess />
            {mayEdit && <Transfers organization={organization} />}
            {mayEdit && <DeleteOrganization organization={organization} />}
          </>
        )
      }}
    </Loaded>
  )
}
