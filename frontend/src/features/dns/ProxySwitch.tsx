import { Switch } from '@mantine/core'

import { answer, api } from '@/api/client'
import type { DnsRecord, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { showFailure } from '@/ui/toasts'

import { recordLabel, recordPath } from './queries'

export function ProxySwitch({ zone, record, disabled }: { zone: Zone; record: DnsRecord; disabled: boolean }) {
  const label = recordLabel(record, zone)
  const params = recordPath(zone, record.id)
  const save = useSave({
    zone,
    send: (proxied: boolean) =>
      answer(api.PATCH('/zones/{zone_id}/dns_records/{record_id}', { params, body: { proxied } })),
    summary: ({ proxied }) => `${label} is now ${proxied ? 'proxied' : 'DNS only'}`,
    onError: showFailure(`Could not change ${label}`),
  })
  const isOn = save.isPending ? save.variables : record.proxied
  return (
    <Switch
      aria-label={`Proxy ${label}`}
      label={isOn ? 'Proxied' : 'DNS only'}
      c={isOn ? undefined : 'dimmed'}
      checked={isOn}
      disabled={disabled}
      aria-busy={save.isPending}
      // Disabling it while it saves would drop the keyboard's focus.
      onChange={() => {
        if (!save.isPending) save.mutate(!isOn)
      }}
    />
  )
}
