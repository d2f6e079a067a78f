import { readFile } from 'node:fs/promises'

import type { Page } from '@playwright/test'

import { CUSTOM } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, link, region } from './support/page'
import { fateOf, setRules, test } from './support/visitors'

const totalsOf = (page: Page, chart: string) =>
  page.getByRole('figure', { name: `${chart} over time` }).getByRole('definition')

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use(options)

    test('traffic shows in the tail and the charts, beside the changes that shaped it', async ({
      page,
      zone,
      host,
    }) => {
      const check = (name: string) => inspect(page, look, `analytics-${name}`)
      await setRules(zone, CUSTOM, {
        description: 'Staff',
        expression: 'http.request.uri.path contains "<b>"',
        action: 'block',
      })
      const paths = ['/a.css', '/a.css', '/', '/<b>staff']
      for (const path of paths) await fateOf(host, path)

      await page.goto(`/zones/${zone.id}`)
      await expect(region(page, 'Health')).toContainText('All is well')
      await expect(link(region(page, 'Health'), 'Choose rule sets')).toBeVisible()
      await link(page, 'See all charts').click()
      await expect(totalsOf(page, 'Status codes')).toHaveText(['3', '0', '1', '0', '0'])
      await expect(totalsOf(page, 'Cache ratio').first()).toHaveText('25%')
      await expect(totalsOf(page, 'Threats')).toHaveText(['1'])
      await expect(page.getByRole('list', { name: 'Top paths' })).toContainText('/a.css')
      await check('charts')

      await button(page, 'Export CSV').click()
      const downloading = page.waitForEvent('download')
      await page.getByRole('menuitem', { name: 'Top paths' }).click()
      expect(await readFile(await (await downloading).path(), 'utf8')).toContain('"/a.css"')

      await region(page, 'Requests')
        .getByTitle(/\d:\d\d/)
        .last()
        .click()
      const dialog = page.getByRole('dialog')
      await expect(dialog).toBeVisible()
      // The rule shares its pin with the site's other changes, unless an earlier pin has just taken those.
      if (await dialog.getByText('around this time').isVisible()) {
        await dialog.getByRole('button', { name: /^Show the diff of Added the custom rule/ }).click()
      }
      await expect(button(dialog, 'Undo')).toBeVisible()
      await expect(dialog).toContainText('path contains "<b>"')

      await page.goto(`/zones/${zone.id}/analytics/privacy`)
      await choice(page, 'Visitors’ addresses').selectOption('Truncated')
      await button(page, 'Truncate them').click()
      await expectLive(page, 'to truncated')

      await link(page, 'Live tail').click()
      await field(page, 'Status').fill('4xx')
      await button(page, 'Apply').click()
      await expect(page).toHaveURL(/status=4xx/)
      const lines = page.getByRole('list', { name: 'Requests' }).getByRole('listitem')
      // Nothing tells when the edge has begun to watch.
      await expect(async () => {
        for (const path of paths.slice(2)) await fateOf(host, path, { from: '127.0.0.9' })
        await expect(lines.first()).toContainText(`GET ${host}/<b>staff127.0.0.0`, { timeout: 500 })
      }).toPass({ intervals: [0] })
      await expect(lines.filter({ hasNotText: '403' })).toHaveCount(0)
      await lines.first().getByRole('button').click()
      await expect(button(page, 'Resume')).toBeVisible()
      await check('tail')
    })
  })
}
