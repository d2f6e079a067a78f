import { SettingSelect } from '@/features/settings/SettingSelect'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { Module } from '@/ui/Module'

export function AlwaysUseHttps() {
  const setting = useZoneSetting('always_use_https')
  return (
    <Module
      title="Always use HTTPS"
      description="Redirect every http:// request to the same address with https://."
      control={<SettingSwitch setting={setting} />}
      help={
        <p>
          The edge answers with a permanent redirect that keeps the path and the query, for every proxied name. Your
          origin needs no redirect of its own, and certificates go on renewing.
        </p>
      }
      api={setting.calls}
    />
  )
}

const versions = [
  { value: '1.2', label: 'TLS 1.2' },
  { value: '1.3', label: 'TLS 1.3' },
] as const

export function MinimumVersion() {
  const setting = useZoneSetting('min_tls_version')
  return (
    <Module
      title="Minimum TLS version"
      description="Refuse visitors whose software speaks only older versions."
      control={<SettingSelect setting={setting} options={versions} />}
      help={
        <p>
          TLS 1.2 suits nearly every site. Current browsers all speak 1.3, but some scripts, payment services and older
          devices do not. The edges never accept TLS 1.0 or 1.1.
        </p>
      }
      api={setting.calls}
    />
  )
}

export function Tls13() {
  const setting = useZoneSetting('tls_1_3')
  return (
    <Module
      title="TLS 1.3"
      description="The newest version connects one round trip sooner, and encrypts more of the handshake."
      control={<SettingSwitch setting={setting} />}
      help={<p>Leave it on, unless a client that you must serve fails with it. Without it, visitors get TLS 1.2.</p>}
      api={setting.calls}
    />
  )
}

export function Http2() {
  const setting = useZoneSetting('http2')
  return (
    <Module
      title="HTTP/2"
      description="Let a browser send many requests at once over one HTTPS connection."
      control={<SettingSwitch setting={setting} />}
      help={<p>It concerns only the leg from the visitor to the edge. Your origin is always asked in HTTP/1.1.</p>}
      api={setting.calls}
    />
  )
}
