import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, fill, link } from './support/page'
import { newTeam, row, test } from './support/team'

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use(options)

    test('a pool and a load balancer are set up, and a failing origin shows its reason', async ({
      page,
      originPort,
    }) => {
      const check = (name: string) => inspect(page, look, `balancing-${name}`)
      const team = await newTeam(page)
      const zone = await team.addZone()
      try {
        await page.goto(`/zones/${zone.id}/traffic/monitors`)
        await button(page, 'Add a monitor').click()
        await fill(page, { Description: 'Greeting', 'Expected text': 'hello, up.test' })
        await button(page, 'Add').click()
        await expectLive(page, 'Added the monitor Greeting')

        await link(page, 'Pools').click()
        await button(page, 'Add a pool').click()
        await field(page, 'Name').first().fill('web')
        await button(page, 'Another origin').click()
        for (const [index, name] of ['up', 'down'].entries()) {
          const origin = page.getByRole('group', { name: `Origin ${index + 1}` })
          await fill(origin, { Address: `127.0.0.${index ? 256 : 1}`, Name: name, 'Host header': `${name}.test` })
          await origin.getByLabel('Port').fill(String(originPort))
        }
        await choice(page, 'Monitor').selectOption('Greeting')
        await button(page, 'Add').click()
        await expect(field(page, 'Address').last()).toHaveAccessibleDescription('This is not an IP address.')
        await field(page, 'Address').last().fill('127.0.0.1')
        await button(page, 'Add').click()
        const origins = page.getByRole('list', { name: 'Origins of web' }).getByRole('listitem')
        await expect(origins).toHaveText([/Healthy/, /Down.*body.*went down just now/])
        await check('pools')

        await link(page, 'Load balancers').click()
        await button(page, 'Add a load balancer').click()
        await field(page, 'Name').fill('www')
        await choice(page, 'Session affinity').selectOption('By cookie')
        await check('balancer')
        await button(page, 'Add').click()
        await expectLive(page, `Added the load balancer www.${zone.name}`)
        await expect(row(page, `www.${zone.name}`)).toContainText(/Affinity by cookie.*Degraded/)

        await link(page, 'Pools').click()
        await button(page, 'Disable down in web').click()
        await expect(origins).toHaveText([/Healthy/, /Off/])

        await button(page, 'Edit web').click()
        const pools = await result(team.api.GET('/accounts/{account_id}/load_balancers/pools', { params: team.params }))
        const params = { path: { ...team.params.path, pool_id: pools[0]?.id ?? '' } }
        const body = { description: 'By a script' }
        await result(team.api.PATCH('/accounts/{account_id}/load_balancers/pools/{pool_id}', { params, body }))
        await button(page, 'Save').click()
        await expect(page.getByRole('dialog')).toContainText('was changed elsewhere while you were editing it')
        await button(page, 'Cancel').click()
        await button(page, 'Edit web').click()
        await expect(field(page, 'Description')).toHaveValue('By a script')
        await field(page, 'Description').fill('By hand')
        await button(page, 'Save').click()
        await expectLive(page, 'Changed the pool web')
      } finally {
        await result(team.api.DELETE('/accounts/{account_id}', { params: team.params }))
      }
    })
  })
}
