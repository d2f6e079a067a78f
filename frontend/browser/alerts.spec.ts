import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, field, fill, recordRow, region } from './support/page'
import { newTeam, test } from './support/team'

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use(options)

    test('the palette leads to alerts, settings and records, and a new policy’s test arrives', async ({
      page,
      originPort,
    }) => {
      const team = await newTeam(page)
      const zone = await team.addZone()
      const body = { type: 'A', name: 'needle', content: '192.0.2.77' } as const
      await result(team.api.POST('/zones/{zone_id}/dns_records', { params: { path: { zone_id: zone.id } }, body }))
      const find = async (words: string, first: string) => {
        await page.keyboard.press('ControlOrMeta+K')
        await choice(page, 'A site, a record or a setting').fill(words)
        await expect(page.getByRole('dialog').getByRole('option', { selected: true })).toContainText(first)
      }
      try {
        await page.goto(team.path('members'))
        await expect(button(page, 'Search everything')).toBeVisible()
        await find('alerts', 'Alerts')
        await page.keyboard.press('Enter')

        await button(page, 'Add a webhook').click()
        await fill(page, { Name: 'Pager', URL: 'ftp://pager.test' })
        await button(page, 'Add').click()
        await expect(field(page, 'URL')).toHaveAccessibleDescription(/does not begin with https/)
        await field(page, 'URL').fill(`http://127.0.0.1:${originPort}/hook`)
        await button(page, 'Add').click()
        await expect(page.getByRole('group', { name: 'signing secret' })).toContainText('whsec_')
        await button(page, 'Done').click()

        await button(page, 'Add a policy').click()
        await choice(page, 'Alert on').selectOption('A surge of errors')
        await page.getByRole('checkbox', { name: 'Pager' }).check()
        await page.getByRole('combobox', { name: 'Mail to' }).press('Backspace')
        await field(page, 'Name').focus()
        await inspect(page, look, 'alerts-policy')
        await button(page, 'Add').click()
        await button(page, 'Test A surge of errors').click()
        await expect(region(page, 'Deliveries').getByRole('listitem')).toContainText([/To Pager.*Delivered/])
        await inspect(page, look, 'alerts')

        await find('192.0.2.77', `needle.${zone.name}`)
        await page.keyboard.press('Enter')
        await expect(recordRow(page, 'needle')).toBeVisible()
        await find('ciphers', 'Cipher suites')
        await inspect(page, look, 'palette')
        await page.keyboard.press('Enter')
        await expect(region(page, 'Cipher suites')).toBeFocused()
        await expect(region(page, 'Cipher suites')).toBeInViewport()
      } finally {
        await result(team.api.DELETE('/accounts/{account_id}', { params: team.params }))
      }
    })
  })
}
