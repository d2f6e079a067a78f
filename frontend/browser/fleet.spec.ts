import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, field, fill, link, region } from './support/page'
import { api, stack, unique } from './support/stack'
import { newTeam, row, test, toast } from './support/team'

test.use({ isSignedIn: true })

for (const [look, options] of looks()) {
  test.describe(look, () => {
    test.use(options)

    test('the operator invites an edge, and groups, drains and resumes one', async ({ page }) => {
      const check = (name: string) => inspect(page, look, `fleet-${name}`)
      const [invited, group, { name }] = [unique('ams'), unique('europe'), stack.edges[0]]
      await page.goto('/operator/edges')
      await button(page, 'Create a group').click()
      await field(page, 'Name').fill(group)
      await button(page, 'Save').click()
      await button(page, 'Add an edge').click()
      await field(page, 'Name').fill(invited)
      await choice(page, 'Group').selectOption({ label: group })
      await button(page, 'Get a token').click()
      await expect(page.getByRole('group', { name: 'token', exact: true })).toContainText('slv_')
      await check('token')
      await button(page, 'Done').click()
      await check('edges')
      await button(page, `Withdraw ${invited}`).click()
      await expect(region(page, 'Waiting to join')).toHaveCount(0)
      await button(page, `Delete ${group}`).click()
      await expect(row(page, group)).toHaveCount(0)

      await link(page, name).click()
      await expect(region(page, name)).toContainText(/% of \d+ core/)
      const params = { path: { edge_id: page.url().slice(-32) } }
      try {
        await button(page, 'Drain').click()
        await button(page.getByRole('dialog'), 'Drain').click()
        await expect(region(page, name)).toContainText('Drained')
        await check('edge')
        await button(page, 'Resume').click()
        await expect(region(page, name)).toContainText('Connected')
      } finally {
        await result(api.PATCH('/operator/edges/{edge_id}/routing', { params, body: { drained: false } }))
      }
      await button(page, 'Revoke').click()
      await check('revoke')
    })

    test('the operator sets a quota and suspends a site, and its members see both', async ({
      page,
      otherPage: member,
    }) => {
      const check = (name: string) => inspect(page, look, `hosting-${name}`)
      const team = await newTeam(member)
      const zone = await team.addZone()
      await page.goto(`/operator/organizations/${team.organization.id}`)
      await button(page, 'Edit quotas').click()
      await fill(page, { Zones: '1', 'DNS records': '5,000', Rules: 'lots' })
      await expect(page.getByText('Give a whole number')).toBeVisible()
      await check('quotas')
      await field(page, 'Rules').clear()
      await button(page, 'Save').click()
      await expect(toast(page, 'Saved the quotas')).toBeVisible()
      await button(page, `Suspend ${zone.name}`).click()
      await field(page, 'Reason').fill('Phishing at /login')
      await button(page, 'Suspend').click()
      await expect(row(page, zone.name)).toContainText('Suspended')
      await check('organization')

      await member.goto(team.path('settings'))
      await expect(member.getByRole('group', { name: 'DNS records' })).toContainText('0 of 5,000')
      await member.goto(`/zones/${zone.id}`)
      await expect(member.getByRole('alert').first()).toContainText('Phishing at /login')
      await inspect(member, look, 'hosting-suspended')
      await page.goto(`/operator/sites?search=${zone.name}`)
      await button(page, `Lift ${zone.name}`).click()
      await expect(row(page, zone.name)).toContainText('Served')
    })
  })
}
