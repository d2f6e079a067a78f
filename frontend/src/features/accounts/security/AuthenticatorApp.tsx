import { Button, Center } from '@mantine/core'
import { useDisclosure, useInputState } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { Smartphone } from 'lucide-react'

import { api, result } from '@/api/client'
import { formErrors } from '@/api/errors'
import { useWrite } from '@/features/organizations/useWrite'
import { Confirm } from '@/ui/Confirm'
import { Copyable } from '@/ui/Copyable'
import { day } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'
import { Row, Rows } from '@/ui/Rows'
import { showFailure } from '@/ui/toasts'

import { TotpField } from '../fields'
import { QrCode } from './QrCode'
import type { OnCodes } from './RecoveryCodes'

const help = (
  <p>
    Any app for time-based codes (TOTP) works. A code can be phished, so once you have a security key, a code signs you
    in but does not confirm sensitive changes.
  </p>
)

export function AuthenticatorApp({ addedOn, onCodes }: { addedOn: string | null; onCodes: OnCodes }) {
  const begin = useMutation({
    mutationFn: () => result(api.POST('/user/totp/seed')),
    onError: showFailure('Could not start the set-up'),
  })
  return (
    <Module
      title="Authenticator app"
      description="A six-digit code from your phone, after your password."
      control={
        <Button variant="default" loading={begin.isPending} onClick={() => begin.mutate()}>
          {addedOn ? 'Replace the app' : 'Set up an app'}
        </Button>
      }
      help={help}
      api={[]}
    >
      {begin.data && <SetUp {...begin.data} onCodes={onCodes} onClose={begin.reset} />}
      {addedOn && <AppRow addedOn={addedOn} />}
    </Module>
  )
}

interface SetUpProps {
  token: string
  seed: string
  uri: string
  onCodes: OnCodes
  onClose: () => void
}

function SetUp({ token, seed, uri, onCodes, onClose }: SetUpProps) {
  const [code, setCode] = useInputState('')
  const save = useWrite({
    send: () => result(api.POST('/user/totp', { body: { token, code } })),
    summary: () => 'Added your authenticator app',
    onSaved: ({ recovery_codes }) => {
      onClose()
      onCodes(recovery_codes)
    },
  })
  const errors = formErrors(save.error, ['/code'])
  return (
    <FormDialog
      title="Set up an authenticator app"
      action="Add app"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <div>Scan this with the app, or enter the set-up key beneath it.</div>
      <Center>
        <QrCode text={uri} label="QR code of the set-up key" />
      </Center>
      <Copyable label="set-up key" text={seed} />
      <TotpField size="sm" data-autofocus value={code} error={errors.fields['/code']} onChange={setCode} />
    </FormDialog>
  )
}

function AppRow({ addedOn }: { addedOn: string }) {
  const [isRemoving, removing] = useDisclosure()
  const remove = useWrite({
    send: () => result(api.DELETE('/user/totp')),
    summary: () => 'Removed your authenticator app',
  })
  return (
    <>
      <Rows label="Authenticator app">
        <Row
          icon={<Smartphone size={17} />}
          title="Your app"
          detail={`Added ${day(new Date(addedOn))}`}
          aside={
            <Button size="xs" variant="default" aria-label="Remove your app" onClick={removing.open}>
              Remove
            </Button>
          }
        />
      </Rows>
      {isRemoving && (
        <Confirm title="Remove your authenticator app?" action="Remove app" save={remove} onClose={removing.close}>
          Its codes will stop working. Unless you have a security key, organizations that require a second factor will
          be closed to you and to your API keys.
        </Confirm>
      )}
    </>
  )
}
