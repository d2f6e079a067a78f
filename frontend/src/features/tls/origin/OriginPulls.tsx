import { Group } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import { answer, api, result } from '@/api/client'
import type { Zone } from '@/api/types'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { useEnabledSetting } from '@/features/settings/useSetting'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { zonePath } from '@/features/zones/queries'
import { Copyable } from '@/ui/Copyable'
import { Module, ModuleBody } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

import { modeLabel } from '../modes'
import { RootButton } from '../RootButton'
import { uploadExample } from '../UploadDialog'
import { PullCertificates, UploadPullCertificate } from './PullCertificates'
import { pullCertificatesQuery, pullSettingsQuery } from './queries'

const ROOT_FILE = 'origin-pull-ca.pem'
const NGINX = `ssl_client_certificate /etc/nginx/${ROOT_FILE};\nssl_verify_client on;`
const WILL_REFUSE = 'An origin that requires this certificate will refuse the edges, and its visitors will get errors.'

const help = (
  <>
    <p>
      The edges show a client certificate from an authority that is your organization’s alone, and renew it by
      themselves. Switch this on first. Then give your origin the root certificate, and have it refuse whoever shows
      none.
    </p>
    <p>
      Requests that came over plain HTTP go on without TLS, and so without a certificate. Switch on Always use HTTPS,
      and close your origin’s HTTP port.
    </p>
  </>
)

export function OriginPulls({ zone }: { zone: Zone }) {
  const setting = useZoneSetting('tls_client_auth')
  const mode = useZoneSetting('ssl').saved
  return (
    <Module
      title="Authenticated origin pulls"
      description="Let your origin check that a request came through the edges."
      control={
        <Group gap="lg">
          <RootButton
            authority="origin pull CA"
            fileName={ROOT_FILE}
            read={() => result(api.GET('/zones/{zone_id}/origin_tls_client_auth/root', { params: zonePath(zone.id) }))}
          >
            Have your origin require a client certificate from this root. In nginx:
            <Copyable label="nginx configuration" text={NGINX} />
          </RootButton>
          <SettingSwitch setting={setting} offWarning={WILL_REFUSE} />
        </Group>
      }
      help={help}
      api={setting.calls}
    >
      {setting.saved === 'on' && (mode === 'off' || mode === 'flexible') && (
        <ModuleBody>
          <Notice tone="warning" title="No certificate is shown yet">
            The encryption mode is {modeLabel(mode)}, which reaches your origin without TLS. Set it to Full or Full
            (strict).
          </Notice>
        </ModuleBody>
      )}
    </Module>
  )
}

const ownHelp = (
  <p>
    While this is on, the newest upload is shown in place of ours. To change certificates without a gap, have your
    origin trust both, upload the new one, and then delete the old.
  </p>
)

export function OwnPullCertificate({ zone }: { zone: Zone }) {
  const params = zonePath(zone.id)
  const path = `/zones/${zone.id}/origin_tls_client_auth`
  const newest = useQuery(pullCertificatesQuery(zone, 'zone', { page: 1 })).data?.result[0]
  const setting = useEnabledSetting({
    zone,
    label: 'Your own pull certificate',
    needs: 'ssl:edit',
    query: useQuery(pullSettingsQuery(zone)),
    send: (body) => answer(api.PUT('/zones/{zone_id}/origin_tls_client_auth/settings', { params, body })),
    route: { method: 'PUT', path: `${path}/settings` },
  })
  const isOn = setting.saved === 'on'
  return (
    <Module
      title="Your own pull certificate"
      description="Show your origin a certificate from an authority of your own instead."
      control={
        <Group gap="lg">
          {setting.mayEdit && <UploadPullCertificate zone={zone} reach="zone" />}
          {(newest !== undefined || isOn) && <SettingSwitch setting={setting} offWarning={WILL_REFUSE} />}
        </Group>
      }
      help={ownHelp}
      api={[{ title: 'Upload one', method: 'POST', path, json: uploadExample }, ...setting.calls]}
    >
      <PullCertificates zone={zone} reach="zone" inUse={isOn ? newest?.id : undefined} />
    </Module>
  )
}
