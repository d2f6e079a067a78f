import { Button, NativeSelect, Switch } from '@mantine/core'
import { useState } from 'react'

import { LinesInput, SavedLines } from '@/features/firewall/settings/LinesDialog'
import { refusalOf, wordsOf } from '@/features/firewall/settings/lines'
import { SettingDialog } from '@/features/settings/SettingDialog'
import type { Setting } from '@/features/settings/useSetting'
import { type SettingValue, useZoneSetting } from '@/features/settings/useZoneSetting'
import { count } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

type Terms = SettingValue<'maintenance'>

const useMaintenance = () => useZoneSetting('maintenance', ({ enabled }) => (enabled ? 'on' : 'off'))

export function MaintenanceNotice() {
  const setting = useMaintenance()
  if (!setting.saved?.enabled) return null
  const reopen = (
    <Button
      variant="default"
      size="xs"
      loading={setting.save.isPending}
      onClick={() => setting.set({ enabled: false })}
    >
      Open the site
    </Button>
  )
  return (
    <Notice tone="warning" title="This site is closed for maintenance" action={setting.mayEdit && reopen}>
      Visitors get the maintenance page, unless their address is allowed.
    </Notice>
  )
}

export function Maintenance() {
  const setting = useMaintenance()
  return (
    <Module
      title="Maintenance"
      description="Close the site to everyone but yourself, while you work on it."
      control={
        <SettingDialog setting={setting} summary={({ enabled }) => (enabled ? 'On' : 'Off')}>
          {(saved, close) => <MaintenanceDialog setting={setting} saved={saved} onClose={close} />}
        </SettingDialog>
      }
      help={
        <p>
          Every proxied name answers with status 503, which tells search engines to keep what they know and come back.
          Neither your server nor the cache is asked. Redirects and the firewall still apply, and certificates go on
          renewing.
        </p>
      }
      api={setting.calls}
    >
      <SavedLines lines={setting.saved?.allowed_ips} />
    </Module>
  )
}

const waits = new Map([
  [0, 'Do not say'],
  [300, 'In 5 minutes'],
  [3600, 'In an hour'],
  [86400, 'In a day'],
])

interface DialogProps {
  setting: Setting<Terms>
  saved: Terms
  onClose: () => void
}

function MaintenanceDialog({ setting: { save }, saved, onClose }: DialogProps) {
  const [enabled, setEnabled] = useState(saved.enabled ?? false)
  const [text, setText] = useState(() => saved.allowed_ips?.join('\n') ?? '')
  const [wait, setWait] = useState(saved.retry_after ?? 0)
  const choices = [...new Set([...waits.keys(), saved.retry_after ?? 0])].map((seconds) => ({
    value: String(seconds),
    label: waits.get(seconds) ?? `In ${count(seconds, 'second')}`,
  }))
  const draft = { enabled, allowed_ips: wordsOf(text.replaceAll(/[,;]/g, ' ')), retry_after: wait }
  return (
    <FormDialog
      size="lg"
      title="Change maintenance"
      action="Save"
      save={save}
      onSubmit={() => save.mutate(draft, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Switch data-autofocus label="Close the site" checked={enabled} onChange={() => setEnabled(!enabled)} />
      <LinesInput
        label="Allowed addresses"
        description="Addresses or ranges, one a line. The site stays open for these."
        placeholder={'192.0.2.0/24\n2001:db8::/48'}
        value={text}
        error={refusalOf(save.error, save.variables?.allowed_ips)}
        onChange={(event) => setText(event.currentTarget.value)}
      />
      <NativeSelect
        label="Ask programs to come back"
        description="Sent as Retry-After."
        data={choices}
        value={wait}
        onChange={(event) => setWait(Number(event.currentTarget.value))}
      />
    </FormDialog>
  )
}
