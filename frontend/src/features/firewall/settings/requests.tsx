import { useQuery } from '@tanstack/react-query'

import { answer, api, result } from '@/api/client'
import type { Zone } from '@/api/types'
import { SettingDialog } from '@/features/settings/SettingDialog'
import { SettingSelect } from '@/features/settings/SettingSelect'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { useSetting } from '@/features/settings/useSetting'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { zonePath } from '@/features/zones/queries'
import { count } from '@/ui/format'
import { Module } from '@/ui/Module'

import { LinesDialog, SavedLines } from './LinesDialog'

export function TrustedProxies() {
  const setting = useZoneSetting('trusted_proxies')
  const { save, saved, calls } = setting
  return (
    <Module
      title="Trusted proxies"
      description="Load balancers or a CDN in front of the edges, which may say who the visitor is."
      control={
        <SettingDialog setting={setting} summary={({ length }) => (length > 0 ? count(length, 'range') : 'None')}>
          {(ranges, close) => (
            <LinesDialog
              label="Trusted proxies"
              description="Addresses or ranges, one a line. Anyone who connects from these can claim any address."
              placeholder={'192.0.2.0/24\n2001:db8::/48'}
              separator={/[,;]/}
              saved={ranges}
              save={save}
              onSubmit={(lines) => save.mutate(lines, { onSuccess: close })}
              onClose={close}
            />
          )}
        </SettingDialog>
      }
      help={
        <p>
          When a request comes from one of these, the edge reads <code>X-Forwarded-For</code> from the right, up to the
          first address that is not trusted. That is the visitor for rules, rate limits, events and your origin alike.
          Leave this empty if visitors reach the edges directly.
        </p>
      }
      api={calls}
    >
      <SavedLines lines={saved} />
    </Module>
  )
}

const kinds = [
  { value: 'cloudflare', label: 'Thorough' },
  { value: 'rfc3986', label: 'RFC 3986 only' },
] as const

export function UrlNormalization({ zone }: { zone: Zone }) {
  const params = zonePath(zone.id)
  const path = `/zones/${zone.id}/url_normalization`
  const { data, error } = useQuery({
    queryKey: ['zones', zone.id, 'URL normalization'],
    queryFn: () => result(api.GET('/zones/{zone_id}/url_normalization', { params })),
  })
  const setting = useSetting({
    zone,
    label: 'URL normalization',
    needs: 'waf:edit',
    saved: data?.type,
    loadError: error,
    send: (type) => answer(api.PUT('/zones/{zone_id}/url_normalization', { params, body: { type, scope: 'both' } })),
    describe: (type) => kinds.find(({ value }) => value === type)?.label ?? type,
    calls: [
      { title: 'Read it', path },
      { title: 'Change it', method: 'PUT', path, json: data },
    ],
  })
  return (
    <Module
      title="URL normalization"
      description="Give each path one spelling, so that no other slips past your rules."
      control={<SettingSelect setting={setting} options={kinds} />}
      help={
        <>
          <p>
            Either way, <code>/a/../%61dmin</code> becomes <code>/admin</code>, and your origin gets the path that the
            rules saw.
          </p>
          <p>
            Thorough, which the API calls <code>cloudflare</code>, also turns backslashes into slashes and runs of
            slashes into one. Choose the other only if your site needs paths such as <code>/proxy/https://…</code>.
          </p>
        </>
      }
      api={setting.calls}
    />
  )
}

export function RequestSampling() {
  const setting = useZoneSetting('request_sampling')
  return (
    <Module
      title="Request sampling"
      description="Keep a sample of the last day’s requests, on which what-if tries your drafts."
      control={
        <SettingSwitch
          setting={setting}
          offWarning="The sample is deleted at once, and what-if will have nothing to replay. Security events are still kept."
        />
      }
      help={
        <p>
          A sampled request has its address, URL and headers. Bodies are never kept, and the edges mask cookies and
          other credentials before anything leaves them.
        </p>
      }
      api={setting.calls}
    />
  )
}
