/** Import this with `import()`: its ASN.1 library is large, and few visits need it. */

import { Utf8String } from 'asn1js'
import { AttributeTypeAndValue, CertificationRequest } from 'pkijs'

import { toPem } from '../pem'

const COMMON_NAME = '2.5.4.3'

const algorithms = {
  ecdsa: { name: 'ECDSA', namedCurve: 'P-256' },
  rsa: { name: 'RSASSA-PKCS1-v1_5', modulusLength: 2048, publicExponent: new Uint8Array([1, 0, 1]), hash: 'SHA-256' },
} satisfies Record<string, EcKeyGenParams | RsaHashedKeyGenParams>

export type KeyType = keyof typeof algorithms

/** A new private key and a PKCS#10 request for it, both as PEM. Only the request may leave the browser. */
export async function makeKeyAndRequest(keyType: KeyType, commonName: string) {
  const { privateKey, publicKey } = await crypto.subtle.generateKey(algorithms[keyType], true, ['sign', 'verify'])
  // RFC 2986 requires the attributes, even if there are none.
  const request = new CertificationRequest({ attributes: [] })
  request.subject.typesAndValues.push(
    new AttributeTypeAndValue({ type: COMMON_NAME, value: new Utf8String({ value: commonName }) }),
  )
  await request.subjectPublicKeyInfo.importKey(publicKey)
  await request.sign(privateKey, 'SHA-256')
  return {
    key: toPem('PRIVATE KEY', await crypto.subtle.exportKey('pkcs8', privateKey)),
    csr: toPem('CERTIFICATE REQUEST', request.toSchema().toBER()),
  }
}
