/** What every page shares: its weight, the row of apps, filters in the address, and progress. */

import type { Route } from '@playwright/test'

import { expect, test } from './support/fixtures'
import { inspect } from './support/inspect'
import { button, choice, expectLive, heading, link, previewImport, recordRow } from './support/page'
import { scriptBytes } from './support/weight'

const HOSTS = '$GENERATE 1-60 host$ 300 IN A 198.51.100.$\n@ 300 IN TXT "host"\n'

test.use({ viewport: { width: 360, height: 740 } })

test('the first page is light, long work shows its progress, and a link keeps its filters', async ({ page, zone }) => {
  await page.goto(`/zones/${zone.id}/dns`)
  await expect(heading(page, 'No records yet')).toBeVisible()
  const bytes = await scriptBytes(page)
  expect(bytes).toBeGreaterThan(100_000)
  expect(bytes).toBeLessThan(300_000)

  await previewImport(page, HOSTS)
  const importing = button(page, 'Import 61 records')
  await expect(importing).toBeVisible()
  const held = new Promise<Route>((resolve) => void page.route('**/dns_records/import*', resolve))
  const json = { result: { stage: 'Saving', done: 20, total: 61 } }
  await page.route('**/progress/*', (route) => route.fulfill({ json }))
  const asked = page.waitForRequest('**/progress/*')
  await importing.click()
  await expect(page.getByRole('progressbar', { name: 'Saving' })).toHaveAttribute('value', '20')
  await inspect(page, 'phone', 'progress')
  const write = await held
  expect((await asked).url().split('/').at(-1)).toBe(write.request().headers()['selvedge-progress'])
  await write.continue()
  await expectLive(page, 'Imported 61 records')
  await expect(page.getByRole('progressbar')).toHaveCount(0)
  await button(page, 'Dismiss').click()

  await page.getByRole('searchbox').fill('host')
  await expect(page).toHaveURL(/search=host/)
  await choice(page, 'Filter by type').selectOption('A')
  await expect(page.getByText('1–50 of 60 records')).toBeVisible()
  await button(page, 'Page 2').click()
  await expect(recordRow(page, 'host55')).toBeInViewport()

  await expect(link(page, 'Apps')).not.toBeInViewport()
  await button(page, 'All apps').click()
  await page.getByRole('menuitem', { name: 'Delivery' }).click()
  await expect(heading(page, 'Delivery')).toBeVisible()
  await expect(link(page, 'Delivery')).toBeInViewport()
  await page.goBack()
  await expect(page.getByText('51–60 of 60 records')).toBeVisible()
  await expect(page.getByRole('searchbox')).toHaveValue('host')

  // A link to a page that is no longer there leads to the last one.
  await page.goto(page.url().replace('page=2', 'page=9'))
  await expect(page.getByText('51–60 of 60 records')).toBeVisible()
})
