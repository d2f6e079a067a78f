import { Button, Modal, Stack } from '@mantine/core'
import { useMutation, useQueryClient } from '@tanstack/react-query'

import { shellWord } from '@/api/curl'
import { Confirm } from '@/ui/Confirm'
import { Copyable } from '@/ui/Copyable'
import { Notice } from '@/ui/Notice'
import { useReturnFocus } from '@/ui/useReturnFocus'

/** The answer may hold a secret, which must not outlast the dialog that asked for it. */
export function useTokenWrite<Result>(send: () => Promise<Result>) {
  const client = useQueryClient()
  return useMutation({
    mutationFn: send,
    onSuccess: () => client.invalidateQueries({ queryKey: ['tokens'] }),
    gcTime: 0,
  })
}

interface Props {
  title: string
  /** Set if the secret is a user's key, which is sent with their address. */
  email?: string
  onClose: () => void
}

export function SecretDialog({ title, secret, email, onClose }: Props & { secret: string }) {
  useReturnFocus()
  const noun = email ? 'key' : 'token'
  const variables = email
    ? `CLOUDFLARE_EMAIL=${shellWord(email)} CLOUDFLARE_API_KEY=${shellWord(secret)}`
    : `SELVEDGE_TOKEN=${shellWord(secret)}`
  return (
    <Modal opened size="lg" title={title} closeOnClickOutside={false} onClose={onClose}>
      <Stack>
        <Notice tone="good" title={`Copy the ${noun} now`}>
          Selvedge keeps only its hash, so it cannot be shown again.
        </Notice>
        <Copyable label={noun} text={secret} />
        <Copyable label="shell command" text={`export ${variables}`} />
        <Button data-autofocus ml="auto" onClick={onClose}>
          Done
        </Button>
      </Stack>
    </Modal>
  )
}

export function Roll({ name, send, ...props }: Omit<Props, 'title'> & { name: string; send: () => Promise<string> }) {
  const roll = useTokenWrite(send)
  return roll.data ? (
    <SecretDialog {...props} title={`Rolled ${name}`} secret={roll.data} />
  ) : (
    <Confirm
      title={`Roll ${name}?`}
      action={props.email ? 'Roll key' : 'Roll token'}
      save={roll}
      onClose={props.onClose}
    >
      It gets a new secret. Whatever uses the old one will be refused from its next request on.
    </Confirm>
  )
}

interface RevokeProps {
  name: string
  noun: 'token' | 'key'
  send: () => Promise<unknown>
  onClose: () => void
}

export function Revoke({ name, noun, send, onClose }: RevokeProps) {
  const revoke = useTokenWrite(() => send().then(onClose))
  return (
    <Confirm title={`Revoke ${name}?`} action={`Revoke ${noun}`} save={revoke} onClose={onClose}>
      Whatever uses this {noun} will be refused from its next request on.
    </Confirm>
  )
}
