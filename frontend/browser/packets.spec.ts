import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, field, fill, link, region } from './support/page'
import { api } from './support/stack'
import { row, test, toast } from './support/team'

const PACKETS = '/operator/packets'
const SAVED_BY_A_SPREADSHEET = '\ufeffIP;Comment\r\n198.51.100.0/24;<b>Scanners</b>\r\n2001:DB8::/48;Größe\r\n;\r\n'

test.afterEach(async () => {
  await result(api.DELETE(`${PACKETS}/block_list`, { body: [{ ip: '198.51.100.0/24' }, { ip: '2001:db8::/48' }] }))
  await result(api.PATCH(`${PACKETS}/limits`, { body: { reflection_ports: [] } }))
  for (const { id } of await result(api.GET(`${PACKETS}/signatures`))) {
    await result(api.DELETE(`${PACKETS}/signatures/{signature_id}`, { params: { path: { signature_id: id } } }))
  }
})

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use({ ...options, isSignedIn: true })

    test('the operator imports a list, adds a signature and sets limits @thorough', async ({ page }) => {
      const check = (name: string) => inspect(page, look, `packets-${name}`)
      await page.goto(PACKETS)
      await expect(row(page, 'edge-1')).toContainText('Sockets only')
      await expect(page.getByRole('row', { name: /^Block list/ })).toBeVisible()
      await check('activity')

      await link(page, 'Block list').click()
      await button(page, 'Add addresses').click()
      await page.getByRole('tab', { name: 'Upload a file' }).click()
      const file = { name: 'list.csv', mimeType: 'text/csv', buffer: Buffer.from(SAVED_BY_A_SPREADSHEET) }
      await page.getByLabel('File of items').setInputFiles(file)
      await button(page, 'Add').click()
      await expect(toast(page, 'Saved 2 items in the block list')).toContainText('XDP is not attached: edge-1')
      await page.getByRole('searchbox').fill('198.51.100.9')
      await expect(page.getByRole('list', { name: 'Addresses' })).toHaveText('198.51.100.0/24<b>Scanners</b>Remove')
      await check('block-list')

      await page.goto(`${PACKETS}/signatures`)
      await button(page, 'Add a signature').click()
      await fill(page, { Name: 'Large ANY', 'Query type': 'any', 'Packet length': '900-100' })
      await choice(page, 'Action').selectOption('Drop')
      await button(page, 'Add').click()
      await expect(field(page, 'Packet length')).toHaveAccessibleDescription(/rising range/)
      await check('signature')
      await field(page, 'Packet length').fill('100-900')
      await button(page, 'Add').click()
      await expect(row(page, 'Large ANY')).toContainText('UDP of 100-900 bytes of type ANY')

      await page.goto(`${PACKETS}/limits`)
      await button(page, 'Fill in the usual ports').click()
      await button(region(page, 'Reflection'), 'Save').click()
      await expect(toast(page, 'Saved the limits')).toBeVisible()
      expect((await result(api.GET(`${PACKETS}/limits`))).reflection_ports).toContain(123)
      await check('limits')
    })
  })
}
