import { generateKeyPairSync } from 'node:crypto'

import { expect, test } from 'vitest'

import { fileStem, readPemFile, splitKey } from './pem'

const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
const pem = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString()
const read = (bytes: Buffer) => readPemFile(new Blob([new Uint8Array(bytes)]), 'PRIVATE KEY')

test.each([
  ['plain', Buffer.from(pem)],
  ['UTF-8 with a mark', Buffer.from(`\ufeff${pem}`)],
  ['UTF-16', Buffer.from(`\ufeff${pem}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${pem}`, 'utf16le').swap16()],
  ['DER', privateKey.export({ type: 'pkcs8', format: 'der' })],
])('a file saved as %s reads as the same PEM', async (_, bytes) => {
  expect(await read(bytes)).toBe(pem)
})

test.each([
  ['PKCS#12', Buffer.from('30820a010201033082', 'hex')],
  ['PKCS#12', Buffer.from('30800201033080', 'hex')],
  ['neither PEM nor DER', Buffer.from('PK\x03\x04')],
  ['neither PEM nor DER', Buffer.alloc(0)],
  ['too large', Buffer.alloc(1_000_001)],
])('a file is refused as %s', async (cause, bytes) => {
  await expect(read(bytes)).rejects.toThrow(cause)
})

test('a key is taken out of a file that also holds the chain', () => {
  const chain = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n'
  const key = privateKey.export({ type: 'sec1', format: 'pem' }).toString().replaceAll('\n', '\r\n')
  expect(splitKey(chain + key + chain)).toEqual({ key, rest: chain + chain })
  expect(splitKey(chain)).toEqual({ key: undefined, rest: chain })
})

test('any name makes a harmless file name', () => {
  expect(['*.example.com', '../Küche 1', '///'].map(fileStem)).toEqual([
    'wildcard.example.com',
    'Küche-1',
    'certificate',
  ])
})
