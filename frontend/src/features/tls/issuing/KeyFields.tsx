import { Radio, Stack } from '@mantine/core'

import { Notice } from '@/ui/Notice'

import { PemField } from '../PemField'
import { canMakeKeys, type KeySource } from './keySource'

const kinds = [
  { value: 'ecdsa', label: 'Make an ECDSA key (P-256)', description: 'Made in this browser. It is never sent to us.' },
  { value: 'rsa', label: 'Make an RSA key (2,048 bits)', description: 'The same, for software that lacks ECDSA.' },
  { value: 'own', label: 'Use my own key', description: 'Give a certificate signing request (CSR) for it.' },
] as const

interface Props {
  source: KeySource
  error?: string
  onChange: (source: KeySource) => void
}

export function KeyFields({ source, error, onChange }: Props) {
  return (
    <>
      {canMakeKeys() ? (
        <Stack role="radiogroup" aria-label="Private key" gap="sm">
          {kinds.map((kind) => (
            <Radio
              key={kind.value}
              {...kind}
              name="key"
              checked={kind.value === source.kind}
              onChange={() => onChange({ ...source, kind: kind.value })}
            />
          ))}
        </Stack>
      ) : (
        <Notice tone="info">A browser makes keys only on a page that came over HTTPS, so make your own.</Notice>
      )}
      {source.kind === 'own' && (
        <PemField
          label="Signing request"
          kind="CERTIFICATE REQUEST"
          description="Such as from: openssl req -new -newkey rsa:2048 -nodes -keyout private.key"
          value={source.csr}
          error={error}
          onChange={(csr) => onChange({ ...source, csr })}
        />
      )}
    </>
  )
}
