import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, fill, link } from './support/page'
import { api, stack } from './support/stack'
import { row, test, toast } from './support/team'

const ALLOTMENTS = '/operator/spectrum/allotments'
const UNHEARD = '61000-61009'

test.afterEach(async ({ zone }) => {
  await result(api.DELETE('/zones/{zone_id}', { params: { path: { zone_id: zone.id } } }))
  for (const { id, ports } of await result(api.GET(ALLOTMENTS))) {
    if (ports !== UNHEARD) continue
    await result(api.DELETE(`${ALLOTMENTS}/{allotment_id}`, { params: { path: { allotment_id: id } } }))
  }
})

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use({ ...options, isSignedIn: true })

    test('the operator allots ports, and a site puts a service on one', async ({ page, zone, originPort }) => {
      const check = (name: string) => inspect(page, look, `spectrum-${name}`)
      await page.goto('/operator/ports')
      await button(page, 'Allot ports').click()
      await page.getByRole('dialog').getByLabel('Organization').first().fill(zone.account.name)
      await page.getByRole('option', { name: zone.account.id.slice(0, 8) }).click()
      await field(page, 'Ports').fill(UNHEARD)
      await button(page, 'Allot').click()
      await expect(toast(page, `Allotted ${UNHEARD}`)).toBeVisible()
      await expect(row(page, UNHEARD)).toContainText(`not listen on ${UNHEARD}`)
      await check('allotments')

      const { address, ports } = stack.edges[0].spectrum
      const port = String(ports.at(-1))
      await page.goto(`/zones/${zone.id}/traffic`)
      await link(page, 'Spectrum').click()
      await button(page, 'Add an application').click()
      await fill(page, { Name: 'echo', 'Edge port': '7', Origins: `127.0.0.1:${originPort}` })
      await expect(choice(page, 'TLS at the edge')).toHaveValue('off')
      await button(page, 'Add').click()
      await expect(field(page, 'Edge port')).toHaveAccessibleDescription(/has not allotted 7/)
      await check('application')
      await field(page, 'Edge port').fill(port)
      await button(page, 'Add').click()
      await expectLive(page, `Added echo.${zone.name} on tcp/${port}`)
      await expect(row(page, `echo.${zone.name}`)).toContainText(`tcp/${port} to 127.0.0.1:${originPort}`)
      await check('applications')
      expect(await (await page.request.get(`http://${address}:${port}/`)).text()).toBe(`Hello, ${address}:${port}`)
    })
  })
}
