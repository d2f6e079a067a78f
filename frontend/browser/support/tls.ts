/** Certificates, origins and visitors for the SSL/TLS app's specs. */

import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer, type IncomingMessage } from 'node:http'
import { createServer as createSecureServer, get, type RequestOptions, type Server } from 'node:https'
import { text } from 'node:stream/consumers'
import { TLSSocket } from 'node:tls'

import type { Page } from '@playwright/test'

import { test as base } from './fixtures'
import { button } from './page'
import { addRecords, stack } from './stack'

export interface Identity {
  cert: string
  key: string
}

/** Runs `openssl req` with a new key. Returns that, and the certificate or request. */
function withNewKey(commonName: string, ...options: string[]) {
  const newKey = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', '-']
  const words = ['req', '-new', '-subj', `/CN=${commonName}`, ...newKey, ...options]
  const pem = execFileSync('openssl', words, { encoding: 'utf8', stdio: 'pipe' })
  const start = pem.indexOf('-----BEGIN CERTIFICATE')
  return [pem.slice(0, start), pem.slice(start)] as const
}

/** A certificate that is its own root. */
export function selfSigned(host: string, days = 90): Identity {
  const extensions = ['-addext', `subjectAltName=DNS:${host}`, '-addext', 'basicConstraints=critical,CA:FALSE']
  const [key, cert] = withNewKey('Loom Works', '-x509', '-days', String(days), ...extensions)
  return { key, cert }
}

export function signingRequest(commonName: string) {
  const [key, csr] = withNewKey(commonName)
  return { key, csr }
}

/** One request on a new connection, which trusts only the local CA unless `options` name another. */
export async function visitSecurely(host: string, options: RequestOptions = {}) {
  const usual = { servername: host, headers: { host }, ca: readFileSync(stack.ca), agent: false }
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const signal = AbortSignal.timeout(20_000)
    get(`https://${stack.edges[0].https}/`, { ...usual, ...options, signal }, resolve).on('error', reject)
  })
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}

export async function downloaded(page: Page, label: string) {
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, `Download ${label}`).click()])
  return readFileSync(await download.path(), 'utf8')
}

/** From the dialog that follows issuing. */
export async function saveIdentity(page: Page): Promise<Identity> {
  const identity = { cert: await downloaded(page, 'Certificate'), key: await downloaded(page, 'Private key') }
  await button(page, 'I have saved them').click()
  return identity
}

async function portOf(server: Pick<Server, 'address'> & NodeJS.EventEmitter) {
  await once(server, 'listening')
  const address = server.address()
  if (address === null || typeof address === 'string') throw new Error('The origin has no port')
  return address.port
}

interface Site {
  /** It is proxied. */
  host: string
  /** Over HTTP its origin redirects to HTTPS. Over HTTPS it says whether the client's certificate was valid. */
  origin: Server
}

export const test = base.extend<{ site: Site }>({
  site: async ({ zone }, use) => {
    const host = `www.${zone.name}`
    const plain = createServer((_, response) => response.writeHead(301, { Location: `https://${host}/` }).end())
    const options = { ...selfSigned(host), requestCert: true, rejectUnauthorized: false }
    const origin = createSecureServer(options, ({ socket }, response) => {
      const isKnown = socket instanceof TLSSocket && socket.authorized
      response.setHeader('Connection', 'close').end(isKnown ? 'Hello, edge' : 'Hello, stranger')
    })
    const settings = {
      origin_port: await portOf(plain.listen(0, '127.0.0.1')),
      origin_tls_port: await portOf(origin.listen(0, '127.0.0.1')),
    }
    await addRecords(zone, { type: 'A', name: 'www', content: '127.0.0.1', proxied: true, settings })
    await use({ host, origin })
    for (const server of [plain, origin]) server.close().closeAllConnections()
  },
})
