import { Button, Group, TextInput } from '@mantine/core'
import { useDisclosure, useInputState } from '@mantine/hooks'
import { Fingerprint, KeyRound, Plus } from 'lucide-react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Factors } from '@/api/types'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { day } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { Status } from '@/ui/Status'
import { TimeAgo } from '@/ui/TimeAgo'

import { createCredential } from '../webauthn'
import type { OnCodes } from './RecoveryCodes'

type SecurityKey = Factors['security_keys'][number]

const help = (
  <p>
    A key answers only this site, so a look-alike page gains nothing from it. One that asks for a PIN or a fingerprint
    when you add it becomes a passkey, which signs you in without your password. Add two, and keep one somewhere safe.
  </p>
)

export function SecurityKeys({ keys, onCodes }: { keys: SecurityKey[]; onCodes: OnCodes }) {
  const [isAdding, adding] = useDisclosure()
  async function add(name: string) {
    const credential = await createCredential()
    const added = await result(api.POST('/user/security_keys', { body: { name, credential } }))
    onCodes(added.recovery_codes)
    return `Added ${added.security_key.name}`
  }
  return (
    <Module
      title="Security keys and passkeys"
      description="The strongest way to sign in: a USB key, or this device’s screen lock."
      control={
        <Button leftSection={<Plus size={16} />} onClick={adding.open}>
          Add a key
        </Button>
      }
      help={help}
      api={[]}
    >
      {isAdding && (
        <NameDialog title="Add a security key" action="Add key" send={add} onClose={adding.close}>
          Your browser will ask for the key next.
        </NameDialog>
      )}
      {keys.length > 0 && (
        <Rows label="Security keys">
          {keys.map((key) => (
            <KeyRow key={key.id} securityKey={key} isLast={keys.length === 1} />
          ))}
        </Rows>
      )}
    </Module>
  )
}

interface NameDialogProps {
  title: string
  action: string
  initial?: string
  /** Resolves to what the toast says. */
  send: (name: string) => Promise<string>
  onClose: () => void
  children?: string
}

function NameDialog({ initial = '', send, children, ...dialog }: NameDialogProps) {
  const [name, setName] = useInputState(initial)
  const save = useWrite({ send: () => send(name), summary: (summary) => summary, onSaved: dialog.onClose })
  const errors = formErrors(save.error, ['/name'])
  return (
    <FormDialog {...dialog} save={save} problem={errors.rest} onSubmit={() => save.mutate()}>
      <TextInput
        label="Name"
        placeholder="Key on my keyring"
        description={children}
        data-autofocus
        autoComplete="off"
        required
        withAsterisk={false}
        pattern=".*\S.*"
        maxLength={60}
        value={name}
        error={errors.fields['/name']}
        onChange={setName}
      />
    </FormDialog>
  )
}

function KeyRow({ securityKey, isLast }: { securityKey: SecurityKey; isLast: boolean }) {
  const { id, name, is_passkey, created_on, last_used_on } = securityKey
  const [isRenaming, renaming] = useDisclosure()
  const [isRemoving, removing] = useDisclosure()
  const params = { path: { key_id: id } }
  const remove = useWrite({
    send: () => result(api.DELETE('/user/security_keys/{key_id}', { params })),
    summary: () => `Removed ${name}`,
  })
  async function rename(next: string) {
    const renamed = await result(api.PATCH('/user/security_keys/{key_id}', { params, body: { name: next } }))
    return `Renamed to ${renamed.name}`
  }
  return (
    <Row
      icon={is_passkey ? <Fingerprint size={17} /> : <KeyRound size={17} />}
      title={name}
      detail={
        <>
          Added {day(new Date(created_on))} · {last_used_on ? 'last used ' : 'not used yet'}
          {last_used_on && <TimeAgo time={last_used_on} />}
        </>
      }
      aside={
        <Group gap="xs">
          {is_passkey && <Status tone="info" label="Passkey" />}
          <Button size="xs" variant="default" aria-label={`Rename ${name}`} onClick={renaming.open}>
            Rename
          </Button>
          <Button size="xs" variant="default" aria-label={`Remove ${name}`} onClick={removing.open}>
            Remove
          </Button>
          {isRenaming && (
            <NameDialog title={`Rename ${name}`} action="Save" initial={name} send={rename} onClose={renaming.close} />
          )}
          {isRemoving && (
            <Confirm title={`Remove ${name}?`} action="Remove key" save={remove} onClose={removing.close}>
              {isLast
                ? 'This is your last key. Organizations that require one will be closed to you and to your API keys.'
                : 'It will no longer sign you in. If it was stolen, end your other sign-ins too.'}
            </Confirm>
          )}
        </Group>
      }
    />
  )
}
