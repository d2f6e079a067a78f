import { TextInput } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useSave } from '@/features/changes/useSave'
import { useOrganization } from '@/features/organizations/useOrganization'
import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'

import { WEBHOOK, type Webhook, WEBHOOKS } from './queries'
import { SigningSecret } from './SigningSecret'

interface Props {
  /** Without one, a webhook is added. */
  webhook?: Webhook
  onClose: () => void
}

export function WebhookDialog({ webhook, onClose }: Props) {
  const organization = useOrganization()
  const [name, setName] = useState(webhook?.name ?? '')
  const [url, setUrl] = useState(webhook?.url ?? '')
  const [secret, setSecret] = useState('')
  const keepsSecret = !!webhook?.has_secret && url === webhook.url
  const body = { name, url, secret: keepsSecret && secret === '' ? undefined : secret }
  const path = { account_id: organization.id }
  const save = useSave<Webhook & { signing_secret?: string }>({
    organization,
    holdsSecret: true,
    send: () =>
      webhook
        ? answer(api.PUT(WEBHOOK, { params: { path: { ...path, webhook_id: webhook.id } }, body }))
        : answer(api.POST(WEBHOOKS, { params: { path }, body })),
    summary: (saved) => `${webhook ? 'Changed' : 'Added'} the webhook ${saved.name}`,
    onSaved: webhook && onClose,
  })
  const errors = formErrors(save.error, ['/name', '/url', '/secret'])
  const signingSecret = save.data?.data.result.signing_secret
  if (signingSecret) return <SigningSecret secret={signingSecret} onClose={onClose} />
  return (
    <FormDialog
      size="lg"
      title={webhook ? 'Edit a webhook' : 'Add a webhook'}
      action={webhook ? 'Save' : 'Add'}
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label="Name"
        placeholder="Pager"
        value={name}
        error={errors.fields['/name']}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <TextInput
        {...verbatim}
        label="URL"
        placeholder="https://"
        value={url}
        error={errors.fields['/url']}
        onChange={(event) => setUrl(event.currentTarget.value)}
      />
      <TextInput
        {...verbatim}
        label="Shared secret"
        description="For a server that was made for Cloudflare: sent as it is, in the header cf-webhook-auth."
        placeholder={keepsSecret ? 'Unchanged' : 'Optional'}
        value={secret}
        error={errors.fields['/secret']}
        onChange={(event) => setSecret(event.currentTarget.value)}
      />
    </FormDialog>
  )
}
