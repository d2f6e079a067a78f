/** Follows every link of the menus and tabs, so that a new page is inspected without anyone remembering it. */

import type { Page } from '@playwright/test'

import { result } from '@/api/client'
import { CUSTOM } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button } from './support/page'
import { api, stack } from './support/stack'
import { runManagedRules, setRules, test } from './support/visitors'

test.skip(looks().length === 0, 'It takes minutes, and so is left to `make conformance`')

const pathsInMenus = (page: Page) =>
  page
    .locator('nav a, a[role=menuitem]')
    .evaluateAll((links) => links.flatMap((link) => (link instanceof HTMLAnchorElement ? [link.pathname] : [])))

async function open(page: Page, path: string) {
  await page.goto(path)
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  await expect(page.getByRole('status', { name: /^Loading/ })).toHaveCount(0)
}

test('every page in a menu loads, is accessible and fits the screen', async ({ page, zone, host }) => {
  test.setTimeout(30 * 60_000)
  const refusals: string[] = []
  page.on('response', (response) => {
    if (response.status() >= 400) refusals.push(`${response.status()} for ${response.url()} on ${page.url()}`)
  })
  await runManagedRules(zone)
  const expression = `http.host eq "${host}" and http.request.uri.path wildcard "/wp-*"`
  await setRules(zone, CUSTOM, { description: 'This is not a WordPress site', expression, action: 'block' })
  await result(api.POST('/zones/{zone_id}/security/demo_traffic', { params: { path: { zone_id: zone.id } } }))

  await open(page, '/')
  await button(page, `Account: ${stack.email}`).click()
  await expect(page.getByRole('menuitem', { name: 'Operator' })).toBeVisible()
  // A set's iterator also reaches what is added on the way.
  const paths = new Set([`/zones/${zone.id}`, ...(await pathsInMenus(page))])
  for (const path of paths) {
    await open(page, path)
    if (new URL(page.url()).pathname !== path) paths.add(new URL(page.url()).pathname)
    else await inspectInEveryLook(page, path.replace(/\/[\da-f]{32}/g, '').replaceAll('/', '-'))
    for (const found of await pathsInMenus(page)) paths.add(found)
  }
  expect([...paths]).toContain('/operator/packets/limits')
  expect(refusals).toEqual([])
})

async function inspectInEveryLook(page: Page, name: string) {
  for (const [look, { colorScheme, viewport }] of looks()) {
    await page.emulateMedia({ colorScheme })
    if (viewport) await page.setViewportSize(viewport)
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme ?? '')
    await inspect(page, look, `tour${name}`)
  }
}
