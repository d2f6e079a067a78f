import { text } from 'node:stream/consumers'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, expectLive, field, link, region } from './support/page'
import { ask, test } from './support/visitors'

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use(options)

    test('maintenance shows the site’s own page to all but the allowed', async ({ page, zone, host }) => {
      const dialog = page.getByRole('dialog')
      await page.goto(`/zones/${zone.id}/delivery`)
      await button(page, 'Customize the page for maintenance').click()
      await expect(field(dialog, 'HTML')).toHaveValue(/::ERROR_BOX::/)
      await inspect(page, look, 'error-page-editor')
      await field(dialog, 'HTML').fill('<p>Back soon, ::CLIENT_IP::')
      await button(dialog, 'Save').click()
      await expectLive(page, 'Saved the page for maintenance')

      await button(page, 'Change Maintenance').click()
      await dialog.getByRole('switch', { name: 'Close the site' }).check()
      await field(dialog, 'Allowed addresses').fill('127.0.0.9, office')
      await button(dialog, 'Save').click()
      await expect(field(dialog, 'Allowed addresses')).toHaveAccessibleDescription(/office: This is not an address/)
      await field(dialog, 'Allowed addresses').fill('127.0.0.9')
      await button(dialog, 'Save').click()
      await expectLive(page, 'Switched Maintenance on')
      expect(await text(await ask(host, '/', { from: '127.0.0.2' }))).toBe('<p>Back soon, 127.0.0.2')
      expect((await ask(host, '/', { from: '127.0.0.9' })).resume().statusCode).toBe(200)
      await expect(region(page, 'Error pages')).toContainText('Remove')
      await inspect(page, look, 'delivery')

      await link(page, 'Overview').click()
      await button(page, 'Open the site').click()
      await expectLive(page, 'Switched Maintenance off')
      expect((await ask(host, '/')).resume().statusCode).toBe(200)
    })
  })
}
