import { result } from '@/api/client'
import type { Zone } from '@/api/types'

import { previewFrame, publishApp, test } from './support/app-sites'
import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, heading, link, receipt, recordRow, region } from './support/page'
import { addRecords, api, listRecords, unique } from './support/stack'
import { linksOf, newTeam, row, test as teamTest } from './support/team'

const mailServers = async (zone: Zone) =>
  (await listRecords(zone)).filter(({ type }) => type === 'MX').map(({ content }) => content)

/** An app with nothing to preview: a record that clashes with a site's own mail, another from an option, and a rule. */
const mailApp = (server: string, moreOptions = {}) => ({
  'install.json': {
    options: { properties: { code: { title: 'Verification code', type: 'string', required: true }, ...moreOptions } },
    dns: [
      { type: 'MX', name: '@', content: server, priority: 10 },
      { type: 'TXT', name: '_post', content: 'code={{options.code}}' },
    ],
    firewall: [{ description: 'Hide the webmail', expression: 'http.request.uri.path eq "/mail"', action: 'block' }],
  },
})

for (const [look, options] of looks('light')) {
  test.describe(look, () => {
    test.use(options)

    test('an app goes from the marketplace through its preview onto the site, and off again', async ({
      page,
      site,
    }) => {
      const check = (name: string) => inspect(page, look, name)
      const message = 'Rye is back on Friday'
      const visitor = await page.context().newPage()
      async function barsOn(path: string) {
        await visitor.goto(site.url + path)
        await expect(heading(visitor, 'Bakery')).toBeVisible()
        return visitor.getByRole('complementary', { name: 'Announcement' })
      }

      await page.goto(`/zones/${site.zone.id}/apps`)
      const cards = page.getByRole('list', { name: 'Marketplace' })
      await expect(cards).toBeVisible()
      await check('apps-marketplace')
      await link(page, 'Engagement').click()
      await page.getByRole('searchbox', { name: 'Search the apps' }).fill('announcement')
      await expect(page).toHaveURL(/category=engagement&search=announcement/)
      await expect(cards.getByRole('link')).toHaveText([/^Announcement bar$/i])
      const name = await cards.getByRole('link').innerText()
      await link(cards, name).click()
      await expect(region(page, 'What it can do')).toContainText('full access to the site')
      await check('apps-listing')

      await link(page, 'Preview and install').click()
      await expect(previewFrame(page).getByRole('heading', { name: 'Bakery' })).toBeVisible()
      await field(page, 'Message').fill('Rye is back')
      await expect(previewFrame(page).getByText('Rye is back', { exact: true })).toBeVisible()
      await field(page, 'Message').pressSequentially(' on Friday')
      await expect(previewFrame(page).getByText(message)).toBeVisible()
      await expect(page.getByRole('list', { name: 'To be added' })).toContainText('app.js')
      await expect(await barsOn('/news/')).toHaveCount(0)
      await check('apps-install')

      await link(page, 'DNS').click()
      await button(page.getByRole('dialog', { name: 'Discard your changes?' }), 'Cancel').click()
      await page.getByRole('radio', { name: 'Chosen pages' }).check()
      await button(page, 'Install').click()
      await expect(field(page, 'Page 1')).toBeFocused()
      await choice(page, 'Kind of page 1').selectOption('Path begins with')
      await field(page, 'Page 1').fill('/news/')
      await button(page, 'Install').click()
      await expectLive(page, `Installed ${name}`)
      await expect(link(receipt(page), 'Open the site')).toHaveAttribute('href', `${site.url}/news/`)
      await expect(await barsOn('/news/today')).toContainText(message)
      await expect(await barsOn('/')).toHaveCount(0)

      await expect(linksOf(page, 'Apps').and(page.locator('[aria-current=page]'))).toHaveText(name)
      await expect(choice(page, 'Kind of page 1')).toHaveValue('prefix')
      await expect(field(page, 'Page 1')).toHaveValue('/news/')
      await field(page, 'Message').fill('Sold out')
      await button(page, 'Save').click()
      await expectLive(page, `Saved ${name}`)
      await expect(await barsOn('/news/')).toContainText('Sold out')

      await link(page, 'Apps').click()
      await link(page, 'Installed').click()
      await page.getByRole('switch', { name: `Run ${name}` }).press('Space')
      await expectLive(page, `Paused ${name}`)
      await expect(await barsOn('/news/')).toHaveCount(0)
      await check('apps-installed')
      await button(page, `Remove ${name}`).click()
      await expect(page.getByRole('list', { name: 'Leaves the site' })).toContainText('app.js')
      await button(page, 'Remove').click()
      await expect(heading(page, 'No apps yet')).toBeVisible()
      await expect(link(page, name)).toHaveCount(0)
    })
  })
}

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use(options)

    test('an app’s records replace the owner’s only by choice, follow an upgrade, and give way again @thorough', async ({
      page,
      zone,
    }) => {
      const check = (name: string) => inspect(page, look, name)
      const name = unique('Post')
      const app = await publishApp(mailApp('one.post.test'), { name })
      await addRecords(zone, { type: 'MX', name: '@', content: 'own.mail.test', priority: 5 })

      await page.goto(`/zones/${zone.id}/apps/${app.id}/install`)
      await expect(region(page, 'What it will add')).toContainText('Verification code: ')
      await button(page, 'Install').click()
      await expect(field(page, 'Verification code')).toHaveAttribute('aria-invalid', 'true')
      await field(page, 'Verification code').fill('k3y')
      await expect(page.getByRole('list', { name: 'To be added' })).toContainText('code=k3y')
      await button(page, 'Install').click()
      await expect(page.getByRole('radio', { name: 'Replace mine' })).toBeFocused()
      await page.keyboard.press('Space')
      await expect(page.getByRole('list', { name: 'To be removed' })).toContainText('own.mail.test')
      await check('apps-clash')
      await button(page, 'Install').click()
      await expectLive(page, `Installed ${name}`)
      expect(await mailServers(zone)).toEqual(['one.post.test'])

      const moreOptions = { region: { title: 'Region', type: 'string', default: 'eu' } }
      await publishApp(mailApp('two.post.test', moreOptions), { name, version: '2.0.0' })
      await page.goto(`/zones/${zone.id}/dns`)
      await expect(recordRow(page, 'one.post.test')).toContainText(name)
      await link(page, 'Firewall').click()
      await link(page, 'Custom rules').click()
      await link(region(page, 'Rules from apps'), `${name}: Hide the webmail`).click()
      await link(page, 'See what differs').click()
      await expect(region(page, 'What differs').getByRole('row', { name: 'New options Region' })).toBeVisible()
      await expect(field(page, 'Verification code')).toHaveValue('k3y')
      await expect(page.getByRole('list', { name: 'To be added' })).toContainText('two.post.test')
      await expect(page.getByRole('list', { name: 'Set aside' })).toContainText('own.mail.test')
      await check('apps-upgrade')
      expect(await mailServers(zone)).toEqual(['one.post.test'])
      await button(page, 'Upgrade').click()
      await expectLive(page, `Upgraded ${name} to 2.0.0`)
      expect(await mailServers(zone)).toEqual(['two.post.test'])

      await button(page, 'Remove').click()
      await expect(page.getByRole('list', { name: 'Comes back' })).toContainText('own.mail.test')
      await check('apps-remove')
      await button(page.getByRole('dialog'), 'Remove').click()
      await expect(heading(page, 'No apps yet')).toBeVisible()
      expect(await mailServers(zone)).toEqual(['own.mail.test'])
    })
  })
}

teamTest(
  'a role changes only what it holds, and the row keeps many apps in reach @thorough',
  async ({ page, otherPage }) => {
    const team = await newTeam(otherPage)
    const zone = await team.addZone()
    async function idOf(search: string) {
      const [app] = await result(api.GET('/apps', { params: { query: { search } } }))
      return app?.id ?? ''
    }
    const body = { app_id: await idOf('announcement bar') }
    for (let copy = 0; copy < 5; copy++) {
      await result(team.api.POST('/zones/{zone_id}/apps', { params: { path: { zone_id: zone.id } }, body }))
    }
    const role = await team.addRole('Apps only', 'app:read')
    await team.admit(page, ['Apps only'])

    await page.goto(`/zones/${zone.id}/apps/installed`)
    await expect(row(page, 'Running')).toHaveCount(5)
    await expect(page.getByRole('switch').or(page.getByRole('button', { name: /^Remove/ }))).toHaveCount(0)
    await page.setViewportSize({ width: 360, height: 740 })
    await button(page, 'All apps').click()
    await inspect(page, 'light', 'apps-many')
    await page.getByRole('menuitem').last().click()
    await expect(linksOf(page, 'Apps').last()).toHaveAttribute('aria-current', 'page')
    await expect(field(page, 'Message')).toBeDisabled()
    await expect(button(page, 'Save')).toHaveCount(0)

    await result(
      team.api.PUT('/accounts/{account_id}/roles/{role_id}', {
        params: { path: { ...team.params.path, role_id: role.id } },
        body: { name: role.name, permission_keys: ['app:edit'] },
      }),
    )
    await page.goto(`/zones/${zone.id}/apps/${await idOf('google workspace')}/install`)
    await expect(region(page, 'What it will add')).toContainText('Your roles lack DNS Write')
    await expect(button(page, 'Install')).toBeDisabled()
  },
)
