/** Walks through every page and dialog in each look. With SCREENSHOTS set to a folder, it saves a picture of each. */

import { expect, test } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, draftRecord, expectLive, field, heading, link, previewImport, region, signIn } from './support/page'
import { addRecords, createZone, stack, unique } from './support/stack'

for (const [look, options] of looks('light', 'dark phone')) {
  test.describe(look, () => {
    test.use({ ...options, isSignedIn: false })

    test('every page is accessible and fits the screen', async ({ page, zone }) => {
      test.slow()
      const check = (name: string) => inspect(page, look, name)
      await addRecords(
        zone,
        { type: 'A', name: 'www', content: '127.0.0.9', proxied: true, settings: { origin_port: 3000 } },
        { type: 'AAAA', name: 'a-long-name-'.repeat(5) + 'end', content: '::1', ttl: 3600 },
        { type: 'MX', name: '@', content: 'mail.example.net', priority: 10, comment: 'Office mail', tags: ['team:it'] },
        { type: 'TXT', name: 'mail._domainkey', content: `v=DKIM1; p=${'MIIBIjANBgkqhkiG9w0B'.repeat(20)}` },
        { type: 'OPENPGPKEY', name: 'bücher', content: 'c2VsdmVkZ2U=' },
      )
      await page.goto('/')
      await expect(heading(page, 'Sign in')).toBeVisible()
      await check('sign-in')
      await signIn(page)
      await expect(heading(page, 'Sites')).toBeVisible()
      await check('sites')
      await button(page, 'Go to a site').click()
      await expect(page.getByRole('option', { name: 'Active' }).first()).toBeVisible()
      await check('switcher')
      await page.keyboard.press('Escape')

      await page.goto(`/zones/${zone.id}`)
      await button(region(page, 'Edges'), 'Help').click()
      await button(region(page, 'Pause the proxy'), 'API').click()
      await check('overview')
      await button(page, 'Delete').click()
      await check('confirm')
      await button(page, 'Cancel').click()

      await link(page, 'DNS').click()
      await button(page, 'Edit A record www').click()
      await field(page, 'Comment').fill('The shop')
      await check('dns-edit')
      await button(page, 'Save').click()
      await expectLive(page, 'Saved A record www')
      await check('dns-receipt')
      await page.reload()
      await draftRecord(page, 'LOC', { Name: 'office' })
      await button(page, 'Save').click()
      await check('dns-add')
      await button(page, 'Import').click()
      await check('import')
      await page.reload()
      await previewImport(page, 'shop 9999999 IN A 127.0.0.9\n@ 3600 IN TXT "v=spf1 mx -all"\n')
      await expect(button(page, 'Import 2 records')).toBeVisible()
      await check('import-preview')

      await page.goto('/add-site')
      await expect(field(page, 'Domain')).toBeVisible()
      await check('add-site')
      const pending = await createZone(`${unique('pending')}.example.org`)
      await page.goto(`/zones/${pending.id}/setup`)
      await expect(heading(page, 'No records yet')).toBeVisible()
      await check('setup-records')
      await page.goto(`/zones/${pending.id}/setup?step=encryption`)
      await expect(page.getByText('no origin to probe')).toBeVisible()
      await link(page, 'Continue').click()
      await expect(button(page, 'Check now')).toBeVisible()
      await check('setup-activate')
      await page.goto(`/zones/${zone.id}/setup?step=activate`)
      await expect(page.getByRole('list', { name: 'Checks' })).toBeVisible()
      await check('setup-done')

      await button(page, `Account: ${stack.email}`).click()
      await check('account-menu')
      await page.getByRole('menuitem', { name: 'API tokens' }).click()
      await expect(heading(page, 'API tokens')).toBeVisible()
      await check('tokens')
      await button(page, 'Create a token').click()
      await check('token-form')
      await page.goto('/no/such/page')
      await expect(heading(page, 'Page not found')).toBeVisible()
      await check('not-found')
    })
  })
}
