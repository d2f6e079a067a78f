import { Checkbox, NativeSelect, Switch } from '@mantine/core'
import { useState } from 'react'

import { formErrors } from '@/api/errors'
import type { Zone } from '@/api/types'
import { SettingDialog } from '@/features/settings/SettingDialog'
import type { Setting } from '@/features/settings/useSetting'
import { type SettingValue, useZoneSetting } from '@/features/settings/useZoneSetting'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { ageOptions, bindsMore, duration, mayBePreloaded, type Policy, summaryOf, TRIAL_AGE } from './hstsPolicy'

type Header = SettingValue<'security_header'>

const unset: Policy = { enabled: false, max_age: 0, include_subdomains: false, preload: false, nosniff: false }
const policyOf = (header: Header): Policy => ({ ...unset, ...header.strict_transport_security })

const help = (
  <>
    <p>
      A browser that has seen the header goes straight to HTTPS until the max age is over, and lets nobody click past a
      certificate warning. Start with five minutes, and raise it once all is well.
    </p>
    <p>
      Switching it off does not release the browsers that remember it. For that, leave it on with a max age of 0, and
      keep HTTPS working for as long as the old max age.
    </p>
  </>
)

export function Hsts({ zone }: { zone: Zone }) {
  const setting = useZoneSetting('security_header')
  return (
    <Module
      title="HTTP Strict Transport Security (HSTS)"
      description="Tell browsers never to reach this site without HTTPS."
      control={
        <SettingDialog setting={setting} summary={(header) => summaryOf(policyOf(header))}>
          {(header, close) => <HstsDialog zone={zone} setting={setting} saved={policyOf(header)} onClose={close} />}
        </SettingDialog>
      }
      help={help}
      api={setting.calls}
    />
  )
}

interface DialogProps {
  zone: Zone
  setting: Setting<Header>
  saved: Policy
  onClose: () => void
}

function HstsDialog({ zone, setting: { save }, saved, onClose }: DialogProps) {
  const [policy, setPolicy] = useState(saved)
  const change = (part: Partial<Policy>) => setPolicy({ ...policy, ...part })
  const flag = (key: Exclude<keyof Policy, 'max_age'>) => ({
    checked: policy[key],
    onChange: () => change({ [key]: !policy[key] }),
  })
  const names = policy.include_subdomains ? `${zone.ascii_name} and every name below it` : 'your proxied names'
  return (
    <FormDialog
      size="lg"
      title="Change HSTS"
      action="Save"
      save={save}
      problem={formErrors(save.error, []).rest}
      onSubmit={() => save.mutate({ strict_transport_security: policy }, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Switch
        data-autofocus
        label="Send the HSTS header"
        checked={policy.enabled}
        onChange={() => change({ enabled: !policy.enabled, max_age: policy.max_age || TRIAL_AGE })}
      />
      {policy.enabled && (
        <>
          <NativeSelect
            label="Max age"
            description="How long a browser remembers it after each visit."
            data={ageOptions(saved.max_age)}
            value={policy.max_age}
            onChange={(event) => change({ max_age: Number(event.currentTarget.value) })}
          />
          <Checkbox
            {...flag('include_subdomains')}
            label="Include subdomains"
            description="Also those that are not proxied, and those on your own network."
          />
          <Checkbox
            {...flag('preload')}
            label="Allow preloading"
            description="Consent to being built into browsers, which takes months to undo."
          />
          {policy.preload && !mayBePreloaded(policy) && (
            <Notice tone="info">The preload list asks for a max age of at least a year, and for subdomains.</Notice>
          )}
        </>
      )}
      <Checkbox
        {...flag('nosniff')}
        label="Send the no-sniff header"
        description="X-Content-Type-Options: nosniff stops browsers from guessing a file’s type."
      />
      {bindsMore(policy, saved) && (
        <>
          <Notice tone="warning" title="Browsers will hold you to this">
            For {duration(policy.max_age)} after a visit, they will refuse to open {names} without valid HTTPS. If you
            pause the proxy, set a record to DNS only or move away, the site is unreachable for them unless its new
            server has HTTPS too.
          </Notice>
          <Checkbox required label="I understand" />
        </>
      )}
    </FormDialog>
  )
}
