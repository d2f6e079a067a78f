import { shellWord } from '@/api/curl'
import type { Platform } from '@/api/types'

type Reach = Pick<Platform, 'dns_port' | 'http_port'>

const usualPorts = { http: 80, https: 443 }

export function digCommand(name: string, type: string, edgeAddress: string, { dns_port }: Reach): string {
  const port = dns_port === 53 ? [] : ['-p', String(dns_port)]
  return ['dig', `@${edgeAddress}`, ...port, name, type].map(shellWord).join(' ')
}

const urlOf = (scheme: keyof typeof usualPorts, name: string, port: number) =>
  `${scheme}://${name}${port === usualPorts[scheme] ? '' : `:${port}`}/`

export const siteUrl = (name: string, { http_port }: Reach) => urlOf('http', name, http_port)

/** Goes straight to the edge, so it works before the name servers are changed. */
function curlAtEdge(scheme: keyof typeof usualPorts, name: string, port: number, edgeAddress: string): string {
  const address = edgeAddress.includes(':') ? `[${edgeAddress}]` : edgeAddress
  const words = ['curl', '-I', '--noproxy', '*', '--resolve', `${name}:${port}:${address}`, urlOf(scheme, name, port)]
  return words.map(shellWord).join(' ')
}

export const visitCommand = (name: string, edgeAddress: string, { http_port }: Reach) =>
  curlAtEdge('http', name, http_port, edgeAddress)

export function secureVisitCommand(name: string, edgeAddress: string, reach: Pick<Platform, 'https_port' | 'local'>) {
  const command = curlAtEdge('https', name, reach.https_port, edgeAddress)
  return reach.local ? `${command} --cacert "$SELVEDGE_CA"` : command
}
