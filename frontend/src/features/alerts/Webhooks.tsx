import { Button, Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Plus, Webhook as WebhookIcon } from 'lucide-react'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { may } from '@/api/permissions'
import { ConfirmedButton } from '@/features/changes/ConfirmedButton'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Loaded } from '@/ui/Loaded'
import { Module } from '@/ui/Module'
import { RowButton } from '@/ui/RowButton'
import { NoRows, Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'

import { WEBHOOK, type Webhook, WEBHOOKS, webhooksQuery } from './queries'
import { RollDialog } from './SigningSecret'
import { TestButton } from './TestButton'
import { WebhookDialog } from './WebhookDialog'

const help = (
  <p>
    Each alert is a POST of JSON, signed as Standard Webhooks defines, with the headers <code>webhook-id</code>,{' '}
    <code>webhook-timestamp</code> and <code>webhook-signature</code>. Answer with a 2xx status within 10 seconds.
  </p>
)

export function Webhooks() {
  const organization = useOrganization()
  const webhooks = useQuery(webhooksQuery(organization.id))
  const [open, setOpen] = useState<{ webhook?: Webhook }>()
  const path = WEBHOOKS.replace('{account_id}', organization.id)
  return (
    <Module
      title="Webhooks"
      description="Addresses that policies can post to, such as a chat’s or a pager’s."
      control={
        may(organization, 'notifications:edit') && (
          <Button variant="default" leftSection={<Plus size={16} />} onClick={() => setOpen({})}>
            Add a webhook
          </Button>
        )
      }
      help={help}
      api={[
        { title: 'List webhooks', path },
        { title: 'Add one', method: 'POST', path, json: { name: 'Pager', url: 'https://pager.example.com/alerts' } },
      ]}
    >
      <Loaded query={webhooks} what="the webhooks" rows={1}>
        {(loaded) =>
          loaded.length === 0 ? (
            <NoRows>No webhooks yet.</NoRows>
          ) : (
            <Rows label="Webhooks">
              {loaded.map((webhook) => (
                <WebhookRow key={webhook.id} webhook={webhook} onEdit={() => setOpen({ webhook })} />
              ))}
            </Rows>
          )
        }
      </Loaded>
      {open && <WebhookDialog {...open} onClose={() => setOpen(undefined)} />}
    </Module>
  )
}

function Health({ webhook: { last_success, last_failure } }: { webhook: Webhook }) {
  if (last_failure && last_failure > (last_success ?? '')) return <Status tone="bad" label="Failing" />
  return last_success ? <Status tone="good" label="Working" /> : <Status tone="neutral" label="Not used yet" />
}

function WebhookRow({ webhook, onEdit }: { webhook: Webhook; onEdit: () => void }) {
  const organization = useOrganization()
  const [isRolling, setRolling] = useState(false)
  const params = { path: { account_id: organization.id, webhook_id: webhook.id } }
  return (
    <Row
      icon={<WebhookIcon size={17} />}
      title={webhook.name}
      // The rest of a chat's URL is a credential, which no passer-by should see.
      detail={webhook.url.split(/[/?]/, 3).join('/')}
      aside={
        <Group gap="xs">
          <Health webhook={webhook} />
          {may(organization, 'notifications:edit') && (
            <>
              <TestButton subject={webhook.name} send={() => answer(api.POST(`${WEBHOOK}/test`, { params }))} />
              <RowButton verb="Edit" subject={webhook.name} onClick={onEdit} />
              <RowButton verb="Roll" subject={`the secret of ${webhook.name}`} onClick={() => setRolling(true)} />
              <ConfirmedButton
                organization={organization}
                verb="Delete"
                subject={webhook.name}
                send={() => answer(api.DELETE(WEBHOOK, { params }))}
              >
                It is taken out of every policy, and its secrets are erased. This cannot be undone.
              </ConfirmedButton>
            </>
          )}
          {isRolling && <RollDialog webhook={webhook} onClose={() => setRolling(false)} />}
        </Group>
      }
    />
  )
}
