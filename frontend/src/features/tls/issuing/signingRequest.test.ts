import { spawnSync } from 'node:child_process'
import { createPrivateKey, createPublicKey } from 'node:crypto'

import { expect, test } from 'vitest'

import { makeKeyAndRequest } from './signingRequest'

function readWithOpenssl(csr: string) {
  const options = ['-verify', '-noout', '-subject', '-nameopt', 'utf8', '-pubkey']
  const { stdout, stderr } = spawnSync('openssl', ['req', ...options], { input: csr, encoding: 'utf8' })
  return stdout + stderr
}

test.each([
  ['ecdsa', { namedCurve: 'prime256v1' }],
  ['rsa', { modulusLength: 2048 }],
] as const)(
  'OpenSSL verifies the request for a new %s key, and finds that key in it',
  async (keyType, details) => {
    const { key, csr } = await makeKeyAndRequest(keyType, 'Küche/1, O=Other')
    const privateKey = createPrivateKey(key)
    expect(privateKey.asymmetricKeyDetails).toMatchObject(details)

    const report = readWithOpenssl(csr)
    expect(report).toContain('verify OK')
    expect(report).toContain('subject=CN=Küche/1, O=Other\n')
    expect(report).toContain(createPublicKey(privateKey).export({ type: 'spki', format: 'pem' }))
  },
  30_000,
)
