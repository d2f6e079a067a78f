/** What is wrong with a site, or could be better, judged from what the other apps show of it. */

import type { LinkProps } from '@tanstack/react-router'

import type { CertificatePack, CustomCertificate, Dnssec, EdgeState, Zone } from '@/api/types'
import { progressOf } from '@/features/dnssec/progress'
import { lookOf } from '@/features/tls/edge/packProgress'
import { expiryOf } from '@/features/tls/lifetime'
import { count, number, some } from '@/ui/format'
import type { StatusLook } from '@/ui/Status'
import { percent } from '@/ui/units'

export interface Finding {
  /** Visitors suffer, they may, or it is only a suggestion. */
  tone: 'bad' | 'warning' | 'info'
  title: string
  detail: string
  /** Without it, the remedy is on the overview itself, or the operator's. */
  next?: { label: string; to: NonNullable<LinkProps['to']>; search?: Record<string, string> }
}

export const RECENT_MINUTES = 15
/** A few failures on a quiet site are no outage. */
const FEWEST_ERRORS = 10
const ERROR_SHARE = 0.05
const FEWEST_THREATS = 100
const THREAT_SHARE = 0.25

const toCertificates = { label: 'See the certificates', to: '/zones/$zoneId/ssl-tls/edge-certificates' } as const
const toMode = { label: 'Choose a mode', to: '/zones/$zoneId/ssl-tls' } as const
const toEvents = { label: 'See the events', to: '/zones/$zoneId/firewall', search: { range: '30m' } } as const

const when = (holds: boolean, finding: Finding) => (holds ? [finding] : [])

export const ofZone = ({ paused, awaits_certificate }: Pick<Zone, 'paused' | 'awaits_certificate'>) =>
  when(paused || awaits_certificate, {
    tone: 'warning',
    title: 'Visitors bypass the edges',
    detail: `Nothing is filtered, cached or counted until ${paused ? 'you resume the site' : 'it has a certificate'}.`,
  })

export function ofEdges(edges: Pick<EdgeState, 'name' | 'state'>[]): Finding[] {
  const named = (wanted: EdgeState['state']) => edges.filter(({ state }) => state === wanted).map(({ name }) => name)
  const [refusing, offline] = [named('refused'), named('offline')]
  return [
    ...when(edges.length === 0, { tone: 'bad', title: 'No edge serves this site', detail: 'Tell the operator.' }),
    ...when(refusing.length > 0, {
      tone: 'bad',
      title: `${count(refusing.length, 'edge')} refused the newest change`,
      detail: `Visitors of ${some(refusing)} get the last good version. The reason is under Edges, below.`,
    }),
    ...when(offline.length > 0, {
      tone: offline.length === edges.length ? 'bad' : 'warning',
      title: `Out of touch with ${offline.length} of ${count(edges.length, 'edge')}`,
      detail: `Your changes do not reach ${some(offline)}. Tell the operator if this lasts.`,
    }),
  ]
}

export function ofRecords(total: number, isProxied: boolean): Finding[] {
  const next = { label: 'Go to the records', to: '/zones/$zoneId/dns' } as const
  if (isProxied) return []
  const [title, detail] =
    total === 0
      ? ['Add your first record', 'Point a name at your server, or import a zone file.']
      : ['Proxy a record', 'Only proxied names get HTTPS, the firewall, the cache and analytics.']
  return [{ tone: 'info', title, detail, next }]
}

const originFaults: Record<string, string> = {
  520: 'sends no valid response',
  521: 'refuses connections',
  522: 'does not accept connections in time',
  523: 'cannot be reached',
  524: 'takes too long to answer',
  525: 'fails the TLS handshake',
  526: 'has no certificate that the edges accept',
}

interface Traffic {
  requests: { all: number; http_status: Record<string, number> }
  threats: { all: number }
}

export function ofTraffic({ requests, threats }: Traffic, isInMaintenance: boolean): Finding[] {
  const errors = Object.entries(requests.http_status)
    .filter(([status]) => status.startsWith('5') && !(isInMaintenance && status === '503'))
    .sort(([, one], [, other]) => other - one)
  const failed = errors.reduce((sum, [, times]) => sum + times, 0)
  const [commonest = ''] = errors[0] ?? []
  const fault = originFaults[commonest]
  const lately = (part: number) => `${number(part)} of ${number(requests.all)} in the last ${RECENT_MINUTES} minutes`
  const share = (part: number) => percent.write((100 * part) / requests.all)
  // What the firewall stops must not hide that all the rest fails.
  const admitted = requests.all - threats.all
  return [
    ...when(failed >= FEWEST_ERRORS && failed >= ERROR_SHARE * admitted, {
      tone: 'bad',
      title: fault ? `Your origin ${fault}` : `${share(failed)} of requests fail`,
      detail: `Requests with a server error: ${lately(failed)}, most often with status ${commonest}.`,
      next: { label: 'See when it began', to: '/zones/$zoneId/analytics', search: { range: '6h' } },
    }),
    ...when(threats.all >= FEWEST_THREATS && threats.all >= THREAT_SHARE * requests.all, {
      tone: 'warning',
      title: `The firewall stops ${share(threats.all)} of requests`,
      detail: `Blocked or challenged: ${lately(threats.all)}. That is an attack, or a rule that is too wide.`,
      next: toEvents,
    }),
  ]
}

export const ofFloods = (floods: { status: string }[]) =>
  when(
    floods.some(({ status }) => status === 'ongoing'),
    {
      tone: 'warning',
      title: 'A DNS flood is under way',
      detail: 'The edges are mitigating it. There is nothing for you to switch on.',
      next: { label: 'See the flood', to: '/zones/$zoneId/analytics', search: { range: '24h' } },
    },
  )

type Pack = Pick<CertificatePack, 'hosts' | 'status' | 'validation_errors' | 'validation_records'>

/** A site may have hundreds, so the worst speaks for them. */
function ofWorst(kind: string, certificates: (StatusLook & { hosts: string[] })[]): Finding[] {
  const [worst, ...rest] = (['bad', 'warning'] as const).flatMap((tone) =>
    certificates.filter((one) => one.tone === tone).map((one) => ({ ...one, tone })),
  )
  if (typeof worst?.label !== 'string') return []
  const detail = `For ${some(worst.hosts)}.${rest.length > 0 ? ` See to ${count(rest.length, 'other')} too.` : ''}`
  return [{ tone: worst.tone, title: `${kind}: ${worst.label}`, detail, next: toCertificates }]
}

export function ofCertificates(packs: Pack[], uploaded: Pick<CustomCertificate, 'hosts' | 'expires_on'>[], now: Date) {
  const ordered = packs.map((pack) => ({ ...lookOf(pack), hosts: pack.hosts }))
  const soonestFirst = uploaded
    .toSorted((one, other) => Date.parse(one.expires_on) - Date.parse(other.expires_on))
    .map(({ hosts, expires_on }) => ({ ...expiryOf(new Date(expires_on), now), hosts }))
  return [...ofWorst('Certificate', ordered), ...ofWorst('Uploaded certificate', soonestFirst)]
}

export function ofBalancer(name: string, look: StatusLook | undefined): Finding[] {
  const next = { label: 'See the pools', to: '/zones/$zoneId/traffic/pools' } as const
  if (look?.tone === 'bad') {
    return [{ tone: 'bad', title: `${name} has no healthy pool`, detail: 'Its fallback pool gets the traffic.', next }]
  }
  const detail = 'The healthy ones take their share.'
  return when(look?.tone === 'warning', { tone: 'warning', title: `Origins of ${name} are down`, detail, next })
}

export function ofDnssec(dnssec: Dnssec): Finding[] {
  const next = { label: 'Go to DNSSEC', to: '/zones/$zoneId/dns' } as const
  if (dnssec.status === 'disabled') {
    return [{ tone: 'info', title: 'Sign your DNS', detail: 'With DNSSEC, resolvers can tell forged answers.', next }]
  }
  const { tone, title, text } = progressOf(dnssec)
  if (tone === 'bad' || tone === 'warning') return [{ tone, title, detail: text, next }]
  const detail = 'Until the parent zone has it, no resolver checks the signatures.'
  return when(dnssec.status === 'pending', { tone: 'info', title, detail, next })
}

/** A setting that the member may not read is undefined, and says nothing. */
export interface Settings {
  ssl?: string
  alwaysUseHttps?: string
  developmentMode?: string
  securityLevel?: string
  isInMaintenance: boolean
}

export function ofSettings(settings: Settings, isProxied: boolean): Finding[] {
  const { ssl, alwaysUseHttps, developmentMode, securityLevel, isInMaintenance } = settings
  return [
    ...when(isInMaintenance, {
      tone: 'warning',
      title: 'The site is closed to visitors',
      detail: 'They get the maintenance page until you switch it off.',
    }),
    ...when(securityLevel === 'under_attack', {
      tone: 'warning',
      title: 'Visitors must pass a challenge',
      detail: 'Scripts and API clients cannot, so end this once the attack is over.',
      next: toEvents,
    }),
    ...when(developmentMode === 'on', {
      tone: 'warning',
      title: 'The cache is bypassed',
      detail: 'Development mode sends every request to your origin. It ends by itself.',
      next: { label: 'Go to the cache', to: '/zones/$zoneId/caching' },
    }),
    ...when(isProxied && ssl === 'off', {
      tone: 'warning',
      title: 'Nothing is encrypted',
      detail: 'Visitors who ask for HTTPS are sent to HTTP.',
      next: toMode,
    }),
    ...when(isProxied && (ssl === 'flexible' || ssl === 'full'), {
      tone: 'info',
      title: ssl === 'full' ? 'Check your origin’s certificate' : 'Encrypt the way to your origin',
      detail: 'Only Full (strict) keeps out someone between the edges and your server.',
      next: toMode,
    }),
    ...when(isProxied && ssl !== 'off' && alwaysUseHttps === 'off', {
      tone: 'info',
      title: 'Send every visitor to HTTPS',
      detail: 'Whoever types the bare name is still served over plain HTTP.',
      next: { label: 'Set up the redirect', to: toCertificates.to },
    }),
  ]
}

export const ofManagedRules = (rules: { action: string; enabled?: boolean }[]) =>
  when(!rules.some(({ action, enabled }) => action === 'execute' && enabled), {
    tone: 'info',
    title: 'Switch on the managed rules',
    detail: 'They stop SQL injection, cross-site scripting and known exploits. This site runs none of its own.',
    next: { label: 'Choose rule sets', to: '/zones/$zoneId/firewall/managed-rules' },
  })
