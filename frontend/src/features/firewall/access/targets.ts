import type { StatusLook } from '@/ui/Status'

import { countryName } from '../events/naming'
import type { AccessRule } from './queries'

type Configuration = AccessRule['configuration']

export const modes: Record<AccessRule['mode'], StatusLook & { label: string }> = {
  block: { tone: 'bad', label: 'Block' },
  managed_challenge: { tone: 'warning', label: 'Managed challenge' },
  js_challenge: { tone: 'warning', label: 'JS challenge' },
  challenge: { tone: 'warning', label: 'Challenge' },
  whitelist: { tone: 'good', label: 'Allow' },
}

/** Only tells the kinds apart. The API says what is wrong with a value, and which kind of address it is. */
export function configurationOf(typed: string): Configuration {
  const value = typed.trim()
  if (/^(AS\s*)?\d+$/i.test(value)) return { target: 'asn', value: value.replace(/\s/g, '') }
  return { target: /^\p{L}[^.:/]*$/u.test(value) ? 'country' : 'ip', value }
}

export function nameOfTarget({ target, value }: Configuration) {
  const code = value.toUpperCase()
  return target === 'country' && countryName(code) !== code ? `${countryName(code)} (${code})` : value
}
