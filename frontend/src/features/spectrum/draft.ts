/** An application as its form holds it. */

import type { Application, ApplicationBody } from './queries'

export interface Draft extends Pick<Application, 'tls' | 'proxy_protocol' | 'ip_firewall'> {
  name: string
  transport: 'tcp' | 'udp'
  ports: string
  /** One a line, each with its port. */
  origins: string
  connectivity: NonNullable<Application['edge_ips']['connectivity']>
}

export const blank: Draft = {
  name: '',
  transport: 'tcp',
  ports: '',
  origins: '',
  tls: 'off',
  proxy_protocol: 'off',
  ip_firewall: true,
  connectivity: 'all',
}

export const tlsModes = {
  off: 'Off: pass everything on',
  flexible: 'Flexible: plain to the origin',
  full: 'Full: TLS to the origin',
  strict: 'Strict: and check its certificate',
}

export const proxyProtocols = {
  tcp: { off: 'Off', v1: 'PROXY v1', v2: 'PROXY v2' },
  udp: { off: 'Off', v2: 'PROXY v2', simple: 'Simple Proxy Protocol' },
}

const withoutScheme = (origin: string) => origin.replace(/^(tcp|udp):\/\//i, '')

export const originsOf = ({ origin_direct = [], origin_dns, origin_port }: Application) =>
  origin_dns ? [`${origin_dns.name}:${origin_port ?? ''}`] : origin_direct.map(withoutScheme)

export function draftOf(application: Application): Draft {
  const { protocol, dns, tls, proxy_protocol, ip_firewall, edge_ips } = application
  return {
    name: dns.name,
    transport: protocol.startsWith('udp') ? 'udp' : 'tcp',
    ports: protocol.slice('tcp/'.length),
    origins: originsOf(application).join('\n'),
    tls,
    proxy_protocol,
    ip_firewall,
    connectivity: edge_ips.connectivity ?? 'all',
  }
}

/** Drops the choices that its transport does not have. */
export const fitted = (draft: Draft): Draft => ({
  ...draft,
  tls: draft.transport === 'udp' ? 'off' : draft.tls,
  proxy_protocol: draft.proxy_protocol in proxyProtocols[draft.transport] ? draft.proxy_protocol : 'off',
})

function originFields({ origins, transport }: Draft) {
  const listed = origins
    .split(/[\s,]+/)
    .filter(Boolean)
    .map(withoutScheme)
  const named = listed.length === 1 ? /^([^:[]*[^\d.:[][^:[]*):([^:]+)$/.exec(listed[0] ?? '') : null
  return named?.[1]
    ? { origin_dns: { name: named[1] }, origin_port: named[2] }
    : { origin_direct: listed.map((origin) => `${transport}://${origin}`) }
}

export function bodyOf(draft: Draft, saved?: Application): ApplicationBody {
  const { name, transport, ports, tls, proxy_protocol, ip_firewall, connectivity } = draft
  return {
    protocol: `${transport}/${ports}`,
    dns: { type: saved?.dns.type, name },
    ...originFields(draft),
    tls,
    proxy_protocol,
    ip_firewall,
    edge_ips: { connectivity },
  }
}
