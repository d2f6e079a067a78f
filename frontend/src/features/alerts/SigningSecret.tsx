import { Button, Modal, Stack } from '@mantine/core'

import { answer, api } from '@/api/client'
import { useSave } from '@/features/changes/useSave'
import { useOrganization } from '@/features/organizations/useOrganization'
import { Confirm } from '@/ui/Confirm'
import { Copyable } from '@/ui/Copyable'
import { Notice } from '@/ui/Notice'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { WEBHOOK, type Webhook } from './queries'

export function SigningSecret({ secret, onClose }: { secret: string; onClose: () => void }) {
  useReturnFocus()
  return (
    <Modal opened size="lg" title="The webhook’s signing secret" closeOnClickOutside={false} onClose={onClose}>
      <Stack>
        <Notice tone="good" title="Copy the secret now">
          With it, your server can check that a message is ours. It will not be shown again.
        </Notice>
        <Copyable label="signing secret" text={secret} />
        <Button data-autofocus ml="auto" onClick={onClose}>
          Done
        </Button>
      </Stack>
    </Modal>
  )
}

export function RollDialog({ webhook, onClose }: { webhook: Webhook; onClose: () => void }) {
  const organization = useOrganization()
  const params = { path: { account_id: organization.id, webhook_id: webhook.id } }
  const roll = useSave({
    organization,
    holdsSecret: true,
    send: () => answer(api.POST(`${WEBHOOK}/signing_secret`, { params })),
    summary: ({ name }) => `Rolled the signing secret of the webhook ${name}`,
  })
  if (roll.data) return <SigningSecret secret={roll.data.data.result.signing_secret} onClose={onClose} />
  return (
    <Confirm title={`Roll the secret of ${webhook.name}?`} action="Roll secret" save={roll} onClose={onClose}>
      From now on, messages are signed with a new one. Those that your server refuses meanwhile are sent again.
    </Confirm>
  )
}
