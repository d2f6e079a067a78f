/** The edge's challenge as visitors meet it: in a browser, and with an independent Privacy Pass client. */

import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http'
import { buffer } from 'node:stream/consumers'

import {
  AuthorizationHeader,
  type IssuerConfig,
  MediaType,
  PRIVATE_TOKEN_ISSUER_DIRECTORY,
  publicVerif,
  WWWAuthenticateHeader,
} from '@cloudflare/privacypass-ts'
import type { Browser, BrowserContextOptions, Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Zone } from '@/api/types'

import { test as base, expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { addRecords, api, stack } from './support/stack'
import { visitSecurely } from './support/tls'

const [edge] = stack.edges
const addressOf = (scheme: 'http' | 'https', host: string) => `${scheme}://${edge[scheme].replace('127.0.0.1', host)}/`

const set = ({ id }: Zone, setting: string, value: string) =>
  result(
    api.PATCH('/zones/{zone_id}/settings', {
      params: { path: { zone_id: id } },
      body: { items: [{ id: setting, value }] },
    }),
  )

const test = base.extend<{ host: string }>({
  launchOptions: [
    ({ launchOptions }, use) => use({ ...launchOptions, args: ['--host-resolver-rules=MAP * 127.0.0.1'] }),
    { scope: 'worker' },
  ],
  host: async ({ zone, originPort }, use) => {
    const proxied = { type: 'A', content: '127.0.0.1', proxied: true, settings: { origin_port: originPort } } as const
    await addRecords(zone, { ...proxied, name: 'www' }, { ...proxied, name: 'shop' })
    await set(zone, 'security_level', 'under_attack')
    await use(`www.${zone.name}`)
  },
})

const newVisitor = (browser: Browser, options: BrowserContextOptions = {}) =>
  browser.newPage({ ignoreHTTPSErrors: true, ...options })

const expectOrigin = (page: Page) => expect(page.getByText(/^Hello, /)).toBeVisible()

async function send(address: string, headers: OutgoingHttpHeaders = {}, body?: Uint8Array) {
  const { host, pathname } = new URL(address)
  const options = { method: body ? 'POST' : 'GET', headers: { host, ...headers } }
  const sent = request(`http://${edge.http}${pathname}`, options).end(body)
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    sent.on('response', resolve).on('error', reject),
  )
  return { status: response.statusCode, headers: response.headers, body: new Uint8Array(await buffer(response)) }
}

test('a browser solves one puzzle for each scheme, and none for the zone’s other hosts', async ({
  browser,
  zone,
  host,
}) => {
  await expect(() => visitSecurely(host)).toPass({ timeout: 30_000, intervals: [100, 250] })
  const page = await newVisitor(browser)
  const solutions: string[] = []
  const complaints: string[] = []
  page.on('request', (sent) => sent.method() === 'POST' && solutions.push(sent.url()))
  page.on('console', (message) => message.text().includes('Content Security') && complaints.push(message.text()))

  for (const scheme of ['https', 'http'] as const) {
    const address = `${addressOf(scheme, host)}cart?item=1#total`
    await page.goto(address, { waitUntil: 'commit' })
    await expectOrigin(page)
    expect(page.url()).toBe(address)
    expect(await page.evaluate(() => 'subtle' in crypto)).toBe(scheme === 'https')
    expect((await page.goto(addressOf(scheme, `shop.${zone.name}`)))?.status()).toBe(200)
  }
  expect(solutions).toHaveLength(2)
  expect(complaints).toEqual([])
})

test('the page says what stands in the way, and does not loop', async ({ browser, host }) => {
  const address = addressOf('http', host)
  const withoutScripts = await newVisitor(browser, { javaScriptEnabled: false })
  await withoutScripts.goto(address)
  expect(await withoutScripts.locator('main').innerText()).toContain('That needs JavaScript and cookies')

  for (const [look, options] of looks('phone')) {
    const page = await newVisitor(browser, options)
    await page.route('**/clearance', async (route) => route.fulfill({ status: 403 }))
    await page.goto(address)
    await expect(page.getByRole('status')).toContainText('did not keep the cookie')
    await inspect(page, look, 'challenge')
  }

  const changing = await newVisitor(browser)
  let loads = 0
  changing.on('request', (sent) => (loads += Number(sent.isNavigationRequest())))
  await changing.route('**/solution', async (route) => route.fulfill({ status: 403 }))
  await changing.goto(address, { waitUntil: 'commit' })
  await expect(changing.getByRole('status')).toContainText('The site keeps asking')
  expect(loads).toBe(4)
  await changing.unrouteAll()
})

test('a challenged form is not sent again until the visitor does so', async ({ browser, host }) => {
  const page = await newVisitor(browser)
  const form = `${addressOf('http', host)}form`
  await page.route(form, (route) =>
    route.fulfill({ contentType: 'text/html', body: '<form method="post" action="/order"><button>Order</button>' }),
  )
  await page.goto(form)
  await page.getByRole('button', { name: 'Order' }).click()
  await expect(page.getByRole('status')).toContainText('send it once more')
  await page.getByRole('button', { name: 'Go back' }).click()
  await page.getByRole('button', { name: 'Order' }).click()
  await expectOrigin(page)
})

test('a Privacy Pass client earns tokens with a browser’s clearance, and spends each once', async ({
  browser,
  zone,
  host,
}) => {
  await set(zone, 'privacy_pass', 'on')
  const address = addressOf('http', host)
  const page = await newVisitor(browser, { userAgent: 'A browser' })
  await page.goto(address, { waitUntil: 'commit' })
  await expectOrigin(page)
  const cookie = (await page.context().cookies()).map(({ name, value }) => `${name}=${value}`).join('; ')

  const challenged = await send(address)
  const [offer] = WWWAuthenticateHeader.parse(challenged.headers['www-authenticate'] ?? '')
  if (challenged.status !== 401 || !offer) throw new Error('No token was asked for')
  const issuer = `http://${offer.challenge.issuerName}`
  const directory = await send(issuer + PRIVATE_TOKEN_ISSUER_DIRECTORY)
  expect(directory.headers['content-type']).toBe(MediaType.PRIVATE_TOKEN_ISSUER_DIRECTORY)
  // oxlint-disable-next-line typescript/no-unsafe-assignment -- the next lines would fail on another shape
  const config: IssuerConfig = JSON.parse(new TextDecoder().decode(directory.body))

  for (let count = 0; count < 2; count++) {
    const client = new publicVerif.Client(publicVerif.BlindRSAMode.PSS)
    const blinded = await client.createTokenRequest(offer.challenge, offer.tokenKey)
    const headers = { cookie, 'user-agent': 'A browser', 'content-type': MediaType.PRIVATE_TOKEN_REQUEST }
    const signed = await send(issuer + config['issuer-request-uri'], headers, blinded.serialize())
    expect(signed.headers['content-type']).toBe(MediaType.PRIVATE_TOKEN_RESPONSE)
    const token = await client.finalize(client.deserializeTokenResponse(signed.body))
    const authorization = new AuthorizationHeader(token).toString(count === 0)
    expect((await send(address, { authorization })).status).toBe(200)
    expect((await send(address, { authorization })).status).toBe(401)
  }
})
