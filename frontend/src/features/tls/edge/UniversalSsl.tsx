import { useQuery } from '@tanstack/react-query'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { useEnabledSetting } from '@/features/settings/useSetting'
import { zonePath } from '@/features/zones/queries'
import { Module } from '@/ui/Module'

import { universalQuery } from './queries'

const help = (
  <p>
    Switch it off only if your own certificates cover every proxied name, and you want no others issued. Custom
    certificates come first anyway, and the universal ones step in if they expire.
  </p>
)

export function UniversalSsl({ zone }: { zone: Zone }) {
  const params = zonePath(zone.id)
  const setting = useEnabledSetting({
    zone,
    label: 'Universal SSL',
    needs: 'ssl:edit',
    query: useQuery(universalQuery(zone)),
    send: (body) => answer(api.PATCH('/zones/{zone_id}/ssl/universal/settings', { params, body })),
    route: { method: 'PATCH', path: `/zones/${zone.id}/ssl/universal/settings` },
  })
  return (
    <Module
      title="Universal SSL"
      description="Give every proxied name a certificate, automatically."
      control={
        <SettingSwitch
          setting={setting}
          offWarning="Its certificates are taken off the edges. Every proxied name that no ordered or custom certificate covers loses HTTPS."
        />
      }
      help={help}
      api={setting.calls}
    />
  )
}
