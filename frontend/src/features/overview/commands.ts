import { shellWord } from '@/api/curl'
import type { Platform } from '@/api/types'

type Reach = Pick<Platform, 'dns_port' | 'http_port'>

export function digCommand(name: string, type: string, edgeAddress: string, { dns_port }: Reach): string {
  const port = dns_port === 53 ? [] : ['-p', String(dns_port)]
  return ['dig', `@${edgeAddress}`, ...port, name, type].map(shellWord).join(' ')
}

export const siteUrl = (name: string, { http_port }: Reach) =>
  `http://${name}${http_port === 80 ? '' : `:${http_port}`}/`

/** Goes straight to the edge, so it works before the name servers are changed. */
export function visitCommand(name: string, edgeAddress: string, reach: Reach): string {
  const address = edgeAddress.includes(':') ? `[${edgeAddress}]` : edgeAddress
  const words = [
    'curl',
    '-I',
    '--noproxy',
    '*',
    '--resolve',
    `${name}:${reach.http_port}:${address}`,
    siteUrl(name, reach),
  ]
  return words.map(shellWord).join(' ')
}
