/** What a rate limit counts by. */

import { quoted } from '../expression/printing'

/** Changes nothing, since each edge counts alone. It lets the list be otherwise empty. */
export const EDGE = 'cf.colo.id'
export const OTHER = 'other'

export const kinds: Record<string, { label: string; noun: string; isKeyed?: boolean }> = {
  'ip.src': { label: 'IP address', noun: 'address' },
  'http.request.headers': { label: 'Header', noun: 'header', isKeyed: true },
  'http.request.cookies': { label: 'Cookie', noun: 'cookie', isKeyed: true },
  'http.request.uri.args': { label: 'Query argument', noun: 'argument', isKeyed: true },
  'http.request.uri.path': { label: 'Path', noun: 'path' },
  'http.host': { label: 'Hostname', noun: 'hostname' },
  'ip.src.country': { label: 'Country', noun: 'country' },
  'ip.src.asnum': { label: 'AS number', noun: 'AS number' },
  [OTHER]: { label: 'Any expression', noun: 'value of', isKeyed: true },
}

export interface Characteristic {
  kind: string
  /** A name, or for `OTHER` the whole expression. */
  key: string
}

export function readCharacteristic(text: string): Characteristic {
  const [, kind = '', key] = /^([\w.]+)(?:\["([^"\\]*)"\])?$/.exec(text) ?? []
  const isKnown = Object.hasOwn(kinds, kind) && kind !== OTHER && !!kinds[kind]?.isKeyed === (key !== undefined)
  return isKnown ? { kind, key: key ?? '' } : { kind: OTHER, key: text }
}

export function printCharacteristic({ kind, key }: Characteristic) {
  if (kind === OTHER) return key
  // Headers are looked up in lower case.
  return kinds[kind]?.isKeyed ? `${kind}[${quoted(kind.endsWith('.headers') ? key.toLowerCase() : key)}]` : kind
}

export const readCharacteristics = (texts: string[]) =>
  texts.filter((text) => text.trim() !== EDGE).map(readCharacteristic)
