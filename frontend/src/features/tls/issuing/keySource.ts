import type { KeyType } from './signingRequest'

export interface KeySource {
  /** A new key of this type, or the user's own, of which we see only the request. */
  kind: KeyType | 'own'
  csr: string
}

/** Browsers offer WebCrypto only over HTTPS and on localhost. */
export const canMakeKeys = () => window.isSecureContext

export const firstKeySource = (): KeySource => ({ kind: canMakeKeys() ? 'ecdsa' : 'own', csr: '' })

export async function requestFrom(
  { kind, csr }: KeySource,
  commonName: string,
): Promise<{ csr: string; key?: string }> {
  if (kind === 'own') return { csr }
  const { makeKeyAndRequest } = await import('./signingRequest').catch((cause: unknown) => {
    throw new Error('The part of the dashboard that makes keys did not load. Reload the page.', { cause })
  })
  return makeKeyAndRequest(kind, commonName)
}
