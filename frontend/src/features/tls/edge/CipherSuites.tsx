import { Checkbox, Stack } from '@mantine/core'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import { SettingDialog } from '@/features/settings/SettingDialog'
import type { Setting } from '@/features/settings/useSetting'
import { type SettingValue, useZoneSetting } from '@/features/settings/useZoneSetting'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

type Suites = SettingValue<'ciphers'>

const offered: Suites = [
  'ECDHE-ECDSA-AES128-GCM-SHA256',
  'ECDHE-ECDSA-AES256-GCM-SHA384',
  'ECDHE-ECDSA-CHACHA20-POLY1305',
  'ECDHE-RSA-AES128-GCM-SHA256',
  'ECDHE-RSA-AES256-GCM-SHA384',
  'ECDHE-RSA-CHACHA20-POLY1305',
]

/** The API's empty list is the default, which is all of them. */
const inUse = (suites: Suites) => (suites.length > 0 ? suites : offered)

const help = (
  <p>
    All of them have forward secrecy and authenticated encryption, so choose only if a policy tells you to. The suites
    of TLS 1.3 cannot be chosen. Through the API you can also set the order of preference.
  </p>
)

export function CipherSuites() {
  const setting = useZoneSetting('ciphers')
  return (
    <Module
      title="Cipher suites"
      description="Which ciphers visitors may use with TLS 1.2."
      control={
        <SettingDialog setting={setting} summary={(suites) => `${inUse(suites).length} of ${offered.length} allowed`}>
          {(suites, close) => <SuitesDialog setting={setting} saved={suites} onClose={close} />}
        </SettingDialog>
      }
      help={help}
      api={setting.calls}
    />
  )
}

interface DialogProps {
  setting: Setting<Suites>
  saved: Suites
  onClose: () => void
}

function SuitesDialog({ setting: { save }, saved, onClose }: DialogProps) {
  const [chosen, choose] = useState(inUse(saved))
  const isDefault = chosen.length === offered.length && chosen.every((suite, index) => suite === offered[index])
  const lacking = ['ECDSA', 'RSA'].find((key) => !chosen.some((suite) => suite.includes(`-${key}-`)))
  const toggle = (suite: Suites[number]) =>
    choose(offered.filter((one) => (one === suite ? !chosen.includes(one) : chosen.includes(one))))
  return (
    <FormDialog
      title="Change the cipher suites"
      action="Save"
      save={save}
      problem={formErrors(save.error, []).rest}
      onSubmit={() => save.mutate(isDefault ? [] : chosen, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Stack role="group" aria-label="Cipher suites" gap="sm">
        {offered.map((suite) => (
          <Checkbox
            key={suite}
            label={<code>{suite}</code>}
            checked={chosen.includes(suite)}
            // With none, the API would allow them all.
            disabled={chosen.length === 1 && chosen[0] === suite}
            onChange={() => toggle(suite)}
          />
        ))}
      </Stack>
      {lacking && <Notice tone="warning">A name with only an {lacking} certificate will not work with TLS 1.2.</Notice>}
    </FormDialog>
  )
}
