export function toPem(label: string, der: ArrayBuffer): string {
  const base64 = btoa(Array.from(new Uint8Array(der), (byte) => String.fromCharCode(byte)).join(''))
  return `-----BEGIN ${label}-----\n${base64.replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`
}

/** Far above any chain with its key. */
const MAX_FILE_BYTES = 1_000_000
const DER_SEQUENCE = 0x30

/** The text of a file, however an editor saved it. A DER file becomes PEM with this label. */
export async function readPemFile(file: Blob, label: string): Promise<string> {
  if (file.size > MAX_FILE_BYTES) throw new Error('This file is too large to be a certificate or a key.')
  const content = await file.arrayBuffer()
  const bytes = new Uint8Array(content)
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes)
  if (text.includes('-----BEGIN ')) return text
  if (bytes[0] !== DER_SEQUENCE) throw new Error('This file is neither PEM nor DER.')
  if (isPkcs12(bytes)) {
    throw new Error('This is a PKCS#12 file. Convert it first: openssl pkcs12 -in FILE -nodes -out site.pem')
  }
  return toPem(label, content)
}

/** PowerShell's `>` writes UTF-16. */
function encodingOf([first, second]: Uint8Array) {
  if (first === 0xff && second === 0xfe) return 'utf-16le'
  return first === 0xfe && second === 0xff ? 'utf-16be' : 'utf-8'
}

/** Its sequence opens with the version 3, which no key's or certificate's does. */
function isPkcs12(bytes: Uint8Array) {
  const length = bytes[1] ?? 0
  const start = 2 + (length > 0x80 ? length - 0x80 : 0)
  return bytes.subarray(start, start + 3).join() === '2,1,3'
}

const KEY_BLOCK = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY-----[^]*?-----END [A-Z0-9 ]{0,20}PRIVATE KEY-----\r?\n?/

/** HAProxy and others keep the key and the chain in one file. */
export function splitKey(text: string): { key?: string; rest: string } {
  return { key: KEY_BLOCK.exec(text)?.[0], rest: text.replace(KEY_BLOCK, '') }
}

export const fileStem = (name: string) =>
  name
    .replace(/^\*/, 'wildcard')
    .replace(/[^\p{L}\p{N}._-]+/gu, '-')
    .replace(/^[.-]+/, '') || 'certificate'
