import { Button, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { accountPath } from '@/features/organizations/queries'
import { Loaded } from '@/ui/Loaded'
import { Module, ModuleBody } from '@/ui/Module'

import { defaultQuotasQuery, hostedQuotasQuery, hostedUsageQuery, type Quotas } from './queries'
import { QuotasDialog, spoken } from './QuotasDialog'
import { Gauges } from './Usage'

const help = (
  <p>
    A quota counts an organization and all its sites together. Lowering one deletes nothing: an organization that is
    above it can still edit and delete, but add nothing more of that kind.
  </p>
)

const calls = (path: string): ApiCall[] => [
  { title: 'Read the quotas', path },
  { title: 'Replace them', method: 'PUT', path, json: { limits: { zones: 50, members: null } } },
]

const summaryOf = ({ resources, limits }: Quotas) =>
  resources.flatMap(({ name, label }) => (name in limits ? [`${label}: ${spoken(limits[name])}`] : [])).join(' · ')

export function DefaultQuotas() {
  const defaults = useQuery(defaultQuotasQuery)
  const [isEditing, dialog] = useDisclosure()
  return (
    <Module
      title="Default quotas"
      description="For every organization that has none of its own."
      control={
        <Button variant="default" disabled={!defaults.data} onClick={dialog.open}>
          Edit quotas
        </Button>
      }
      help={help}
      api={calls('/operator/quotas')}
    >
      <Loaded query={defaults} what="the quotas" rows={1}>
        {(quotas) => (
          <ModuleBody>
            <Text size="sm">{summaryOf(quotas) || 'There are none.'}</Text>
            {isEditing && (
              <QuotasDialog
                title="Default quotas"
                quotas={quotas}
                send={(limits) => result(api.PUT('/operator/quotas', { body: { limits } }))}
                onClose={dialog.close}
              />
            )}
          </ModuleBody>
        )}
      </Loaded>
    </Module>
  )
}

export function HostedQuotas({ id, name }: { id: string; name: string }) {
  const defaults = useQuery(defaultQuotasQuery).data
  const own = useQuery(hostedQuotasQuery(id)).data
  const [isEditing, dialog] = useDisclosure()
  return (
    <Module
      title="Usage and quotas"
      description="What it has, and how much it may have."
      control={
        <Button variant="default" disabled={!(own && defaults)} onClick={dialog.open}>
          Edit quotas
        </Button>
      }
      help={help}
      api={calls(`/operator/organizations/${id}/quotas`)}
    >
      <Gauges query={useQuery(hostedUsageQuery(id))} />
      {isEditing && own && defaults && (
        <QuotasDialog
          title={`The quotas of ${name}`}
          quotas={own}
          defaults={defaults.limits}
          send={(limits) =>
            result(
              api.PUT('/operator/organizations/{account_id}/quotas', { params: accountPath(id), body: { limits } }),
            )
          }
          onClose={dialog.close}
        />
      )}
    </Module>
  )
}
