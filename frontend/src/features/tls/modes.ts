import type { SettingValue } from '@/features/settings/useZoneSetting'

export type Mode = SettingValue<'ssl'>

/** From the weakest to the strictest. */
export const modeOrder = ['off', 'flexible', 'full', 'strict'] as const satisfies Mode[]

export const modes: Record<Mode, { label: string; description: string }> = {
  off: { label: 'Off', description: 'Nothing is encrypted. Visitors who ask for HTTPS are sent to HTTP.' },
  flexible: { label: 'Flexible', description: 'Visitors get HTTPS. Your origin is reached over plain HTTP.' },
  full: {
    label: 'Full',
    description: 'HTTPS all the way. Your origin may show any certificate, even a self-signed one.',
  },
  strict: {
    label: 'Full (strict)',
    description: 'HTTPS all the way. Your origin must show a valid certificate from a public CA or the Origin CA.',
  },
}

export const modeLabel = (mode: Mode) => modes[mode].label
