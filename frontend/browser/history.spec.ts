import { result } from '@/api/client'

import { expect, test } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, draftRecord, expectLive, link, openDns, receipt, recordRow } from './support/page'
import { addRecords, api, listRecords } from './support/stack'

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use(options)

    test('a change is undone from its receipt, a site restored, and a deleted one brought back', async ({
      page,
      zone,
    }) => {
      const params = { path: { zone_id: zone.id } }
      const contents = async () => (await listRecords(zone)).map(({ content }) => content)
      await addRecords(zone, { type: 'A', name: 'www', content: '192.0.2.1' })
      await openDns(page, zone)
      await draftRecord(page, 'TXT', { Name: 'note', Text: 'a slip' })
      await button(page, 'Save').click()
      await button(receipt(page), 'Undo').click()
      await expectLive(page, `Undid: Added the TXT record note.${zone.name}`)
      await expect(recordRow(page, 'a slip')).toBeHidden()

      const [record] = await listRecords(zone)
      const path = { ...params.path, record_id: record?.id ?? '' }
      await result(
        api.PATCH('/zones/{zone_id}/dns_records/{record_id}', { params: { path }, body: { content: '192.0.2.2' } }),
      )
      await result(api.PATCH('/zones/{zone_id}/settings/ssl', { params, body: { value: 'strict' } }))
      await page.goto(`/zones/${zone.id}/history`)
      await link(page, `Added the A record www.${zone.name}`).click()
      const dialog = page.getByRole('dialog')
      await button(dialog, 'Undo').click()
      await expect(dialog.getByRole('alert')).toContainText('A later change touched the A record')
      await expect(button(dialog, 'Undo this change')).toBeDisabled()
      await button(dialog, 'Cancel').click()
      await button(dialog, 'Restore the site to here').click()
      await expect(dialog.getByRole('insertion')).toHaveText(['192.0.2.1', 'flexible'])
      await inspect(page, look, 'history-restore')
      await dialog.getByRole('checkbox', { name: 'SSL/TLS' }).uncheck()
      await expect(dialog.getByRole('insertion')).toHaveText(['192.0.2.1'])
      await button(dialog, 'Restore the site').click()
      await expectLive(page, `Restored ${zone.name}`)
      expect(await contents()).toEqual(['192.0.2.1'])

      await result(api.DELETE('/zones/{zone_id}', { params }))
      await page.goto(`/organizations/${zone.account.id}/history`)
      await button(page, `Restore ${zone.name}`).click()
      await expect(dialog.getByRole('insertion')).toHaveText(['strict'])
      await button(dialog, 'Restore the site').click()
      await expectLive(page, `Restored the deleted zone ${zone.name}`)
      expect(await contents()).toEqual(['192.0.2.1'])
    })
  })
}
