import { SettingSelect } from '@/features/settings/SettingSelect'
import { SettingSwitch } from '@/features/settings/SettingSwitch'
import { useZoneSetting } from '@/features/settings/useZoneSetting'
import { Module } from '@/ui/Module'

export function Compression() {
  const setting = useZoneSetting('compression')
  return (
    <Module
      title="Compression"
      description="Send pages, styles, scripts and data as Zstandard or gzip, whichever the visitor accepts."
      control={<SettingSwitch setting={setting} />}
      help={
        <>
          <p>
            What your server has compressed is passed on as it is, and so are images, video and event streams. A cached
            file is compressed once, and kept that way.
          </p>
          <p>
            A compressed response has a weak <code>ETag</code>. To keep one as it is, send{' '}
            <code>Cache-Control: no-transform</code>. Do that for a page that shows both a secret and text from the
            request, since its compressed size can give the secret away.
          </p>
        </>
      }
      api={setting.calls}
    />
  )
}

export function Brotli() {
  const setting = useZoneSetting('brotli')
  const isIdle = useZoneSetting('compression').saved === 'off'
  return (
    <Module
      title="Brotli"
      description={
        isIdle
          ? 'This has no effect while compression is off.'
          : 'Also compress with Brotli, for visitors who accept it.'
      }
      control={<SettingSwitch setting={setting} />}
      help={<p>Brotli usually makes cached files the smallest. Without it, visitors still get Zstandard or gzip.</p>}
      api={setting.calls}
    />
  )
}

export function HttpsRewrites() {
  const setting = useZoneSetting('automatic_https_rewrites')
  return (
    <Module
      title="Automatic HTTPS rewrites"
      description="Mend mixed content: in pages sent over HTTPS, turn http:// links to this site into https:// ones."
      control={<SettingSwitch setting={setting} />}
      help={
        <p>
          It changes links, images, forms and styles that lead to a proxied name of this site which has a certificate.
          Links to other sites stay as they are, and so do scripts, style sheet files and the page’s text.
        </p>
      }
      api={setting.calls}
    />
  )
}

export function Ipv6() {
  const setting = useZoneSetting('ipv6')
  return (
    <Module
      title="IPv6"
      description="Let visitors reach proxied names by IPv6, even if your server has only IPv4."
      control={
        <SettingSwitch
          setting={setting}
          offWarning="Visitors who have only IPv6 may no longer reach the site. If your software cannot handle their addresses, Pseudo IPv4 is the gentler cure."
        />
      }
      help={<p>Proxied names are answered with the IPv6 addresses of the edges that have any.</p>}
      api={setting.calls}
    />
  )
}

const modes = [
  { value: 'off', label: 'Off' },
  { value: 'add_header', label: 'Add a header' },
  { value: 'overwrite_header', label: 'Overwrite headers' },
] as const

export function PseudoIpv4() {
  const setting = useZoneSetting('pseudo_ipv4')
  return (
    <Module
      title="Pseudo IPv4"
      description="Give each IPv6 visitor a stand-in IPv4 address, for software that understands no other."
      control={<SettingSelect setting={setting} options={modes} />}
      help={
        <>
          <p>
            The stand-in is in <code>240.0.0.0/4</code>, where no real visitor is. It is the same for a whole{' '}
            <code>/64</code> network. The firewall goes on seeing the real address.
          </p>
          <p>
            The added header is <code>Cf-Pseudo-IPv4</code>. Overwriting puts the stand-in into{' '}
            <code>CF-Connecting-IP</code> and <code>X-Forwarded-For</code>, and the real address into{' '}
            <code>CF-Connecting-IPv6</code>.
          </p>
        </>
      }
      api={setting.calls}
    />
  )
}
