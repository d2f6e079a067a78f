/**
 * Takes the pictures of the README and the manual, into the folder that PICTURES names. It needs a new local stack with
 * its demo site, to which it first sends made-up visitors through the edge for PICTURE_MINUTES.
 */

import { setTimeout as sleep } from 'node:timers/promises'

import type { Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Zone } from '@/api/types'
import { CACHE_RULES } from '@/features/firewall/phases'

import { previewFrame, test as base } from './support/app-sites'
import { expect } from './support/fixtures'
import { settle } from './support/inspect'
import { expectLive, field, link } from './support/page'
import { api } from './support/stack'
import { knock, setRules } from './support/visitors'

const folder = process.env.PICTURES ?? ''
const minutes = Number(process.env.PICTURE_MINUTES ?? 30)
const HOST = 'www.demo.localhost'

const test = base.extend<{ demo: Zone }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  demo: async ({}, use) => {
    const [demo] = await result(api.GET('/zones', { params: { query: { name: 'demo.localhost' } } }))
    if (!demo) throw new Error('The stack has no demo site')
    await use(demo)
  },
})
test.skip(!folder, 'PICTURES names no folder')
test.use({ viewport: { width: 1200, height: 860 }, deviceScaleFactor: 1.25, colorScheme: 'light' })

async function visit(visitor: number) {
  const from = `127.0.0.${100 + (Math.floor(Math.sqrt(visitor * 37)) % 90)}`
  const paths = ['/', `/?cloth=${visitor % 7}`, '/site.css', '/site.js', '/icon.svg']
  if (visitor % 9 === 0) paths.push('/favicon.ico')
  for (const path of paths) await knock(HOST, path, { from })
}

test('visitors come, a cache rule takes effect, and a scanner is turned away', async ({ demo }) => {
  const seconds = minutes * 60
  test.setTimeout(seconds * 2000)
  const params = { path: { zone_id: demo.id } }
  const start = Date.now()
  let visitors = 0
  for (let second = 0; second < seconds; second++) {
    const share = second / seconds
    const expected = second * 0.9 + seconds * (0.25 * share ** 2 + 0.018 * Math.sin(share * 15))
    while (visitors < expected) await visit(visitors++)
    if (second === Math.round(seconds * 0.4)) {
      const rule = { description: 'Cache the pages too', expression: 'http.request.uri.path eq "/"' }
      const action_parameters = { cache: true, edge_ttl: { mode: 'override_origin', default: 20 } } as const
      await setRules(demo, CACHE_RULES, { ...rule, action: 'set_cache_settings', action_parameters })
    }
    if (share > 0.65 && share < 0.8) {
      for (const path of ['/wp-login.php', '/xmlrpc.php']) await knock(HOST, path, { from: '127.0.0.66' })
    }
    if (second % 150 === 20) await result(api.POST('/zones/{zone_id}/security/demo_traffic', { params }))
    await sleep(Math.max(0, start + (second + 1) * 1000 - Date.now()))
  }
})

async function save(page: Page, name: string) {
  await settle(page)
  await page.mouse.move(0, 0)
  await page.screenshot({ path: `${folder}/${name}.png` })
}

test('the pages are pictured', async ({ page, demo }) => {
  const open = async (path: string) => {
    await page.goto(`/zones/${demo.id}/${path}`, { waitUntil: 'networkidle' })
    await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  }
  const now = Date.now()
  const [since = '', until = ''] = [now - minutes * 60_000, now].map((time) => new Date(time).toISOString())
  const period = minutes === 30 ? 'range=30m' : `since=${since}&until=${until}`

  for (const [name, path] of [
    ['analytics', `analytics?${period}`],
    ['security-events', `firewall?${period}`],
    ['firewall', 'firewall/custom-rules'],
    ['overview', ''],
    ['ssl-tls', 'ssl-tls'],
  ] as const) {
    await open(path)
    await save(page, name)
  }

  await open('dns')
  const proxy = page.getByRole('switch', { name: 'Proxy A record www' })
  for (const state of ['DNS only', 'proxied']) {
    await expect(proxy).toBeEnabled()
    await proxy.press('Space')
    await expectLive(page, `is now ${state}`)
  }
  await proxy.blur()
  await save(page, 'dashboard')

  await open('history')
  await save(page, 'history')

  await open('apps?search=announcement')
  await link(page, 'Announcement bar').click()
  await link(page, 'Preview and install').click()
  const message = 'The autumn cloths are off the loom.'
  await field(page, 'Message').fill(message)
  await expect(previewFrame(page).getByText(message)).toBeVisible()
  await save(page, 'apps')
})
