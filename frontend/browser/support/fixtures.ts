import { once } from 'node:events'
import { createServer } from 'node:http'

import { test as base, type Cookie, expect, type Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Zone } from '@/api/types'

import { apiOf } from './people'
import { createZone, stack, unique } from './stack'

export { expect }

interface Fixtures {
  isSignedIn: boolean
  /** Where the page may send requests. A test that sends it elsewhere adds that origin. */
  origins: Set<string>
  /** A new, active zone. */
  zone: Zone
  /** The port of a web server on loopback, which greets the host it is asked for. */
  originPort: number
}

export const test = base.extend<Fixtures>({
  isSignedIn: [true, { option: true }],

  origins: async ({ baseURL }, use) => use(new Set([baseURL ?? ''])),

  // Every test also checks that the page logs no error, breaks no Content-Security-Policy and calls no other site.
  page: async ({ page, isSignedIn, origins }, use) => {
    const faults: string[] = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => {
      // Chromium logs each refusal by the API, which tests provoke on purpose.
      const isRefusal = message.text().startsWith('Failed to load') && message.location().url.includes('/client/v4/')
      if (['error', 'warning'].includes(message.type()) && !isRefusal) faults.push(message.text())
    })
    page.on('request', (request) => {
      if (!origins.has(new URL(request.url()).origin)) faults.push(`Requested ${request.url()}`)
    })
    if (isSignedIn) await signInByApi(page)
    await use(page)
    expect(faults).toEqual([])
  },

  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  zone: async ({}, use) => {
    await use(await createZone(`${unique('site')}.test`))
  },

  // eslint-disable-next-line no-empty-pattern -- as above
  originPort: async ({}, use) => {
    const server = createServer((request, response) => response.end(`Hello, ${request.headers.host ?? ''}`))
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const address = server.address()
    if (address === null || typeof address === 'string') throw new Error('The origin has no port')
    await use(address.port)
    server.close().closeAllConnections()
  },
})

/** Well within the time for which a sign-in counts as fresh proof. */
const SHARED_SIGN_IN_MS = 60_000

let shared: { cookies: Cookie[]; until: number } | undefined

/** Tests in a row share a sign-in, unless one ends it, because checking a password is slow on purpose. */
async function signInByApi(page: Page) {
  const client = apiOf(page)
  if (shared && Date.now() < shared.until) {
    await page.context().addCookies(shared.cookies)
    if ((await result(client.GET('/session'))).user) return
  }
  const until = Date.now() + SHARED_SIGN_IN_MS
  await result(client.POST('/session', { body: { email: stack.email, password: stack.password } }))
  shared = { cookies: await page.context().cookies(), until }
}
