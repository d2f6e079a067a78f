/** The firewall's settings, access rules and lists. After each receipt, the edge must already act on it. */

import { result } from '@/api/client'
import { CUSTOM } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, fill, heading, link, receipt, region } from './support/page'
import { joinAsNewUser, newAddress } from './support/people'
import { api, unique } from './support/stack'
import { row } from './support/team'
import { fateOf, setRules, test } from './support/visitors'

const block = (expression: string) => ({ expression, action: 'block' }) as const

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use(options)

    test('Under Attack mode and the other settings take hold at the edge @thorough', async ({ page, zone, host }) => {
      const dialog = page.getByRole('dialog')
      await setRules(zone, CUSTOM, block('ip.src eq 10.1.2.3 or http.request.uri.path eq "/a/b"'))
      await page.goto(`/zones/${zone.id}`)
      await button(page, 'I’m under attack').click()
      await fill(dialog, { 'Exempt paths': '/hooks/\n/api/*' })
      await button(dialog, 'Turn on').click()
      await expect(field(dialog, 'Exempt paths')).toHaveAccessibleDescription(/\/api\/\*: This must be the start/)
      await inspect(page, look, 'firewall-under-attack')
      await fill(dialog, { 'Exempt paths': '/hooks/\n' })
      await button(dialog, 'Turn on').click()
      await expectLive(page, 'Turned Under Attack mode on')
      await expect(page.getByText(/^Under Attack mode is on until \w+ \d/)).toBeVisible()
      expect([await fateOf(host, '/'), await fateOf(host, '/hooks/paid')]).toEqual(['challenged', 'served'])

      await link(page, 'Firewall').click()
      await page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name: 'Settings' }).click()
      await button(page, 'Change Exempt paths').click()
      await fill(dialog, { 'Exempt paths': '/hooks/\n/health' })
      await button(dialog, 'Save').click()
      await expectLive(page, 'Saved Exempt paths')
      expect([await fateOf(host, '/'), await fateOf(host, '/health')]).toEqual(['challenged', 'served'])
      await inspect(page, look, 'firewall-settings')
      await button(page, 'Turn it off').click()
      await expectLive(page, 'Turned Under Attack mode off')

      const forwarded = { from: '127.0.0.9', headers: { 'x-forwarded-for': '10.1.2.3' } }
      expect(await fateOf(host, '/', forwarded)).toBe('served')
      await button(page, 'Change Trusted proxies').click()
      await fill(dialog, { 'Trusted proxies': '127.0.0.9, 10.9.0.0/16' })
      await button(dialog, 'Save').click()
      await expectLive(page, 'Saved Trusted proxies')
      expect(await fateOf(host, '/', forwarded)).toBe('blocked')

      await choice(page, 'Security level').selectOption('High')
      await expectLive(page, 'Set Security level to High')
      expect([await fateOf(host, '/a//b'), await fateOf(host, '/')]).toEqual(['blocked', 'challenged'])
      await choice(page, 'URL normalization').selectOption('RFC 3986 only')
      await expectLive(page, 'Set URL normalization')
      expect(await fateOf(host, '/a//b', { from: '127.0.0.2' })).toBe('served')
      await choice(page, 'Challenge passage').selectOption('7 days')
      await expectLive(page, 'Set Challenge passage to 7 days')
    })

    test('a spreadsheet’s file fills a list, and access rules overrule it @thorough', async ({ page, zone, host }) => {
      const dialog = page.getByRole('dialog')
      const name = unique('pests').replace('-', '_')
      const upload = (lines: string[]) =>
        dialog.getByLabel('File of items').setInputFiles({
          name: 'pests.csv',
          mimeType: 'text/csv',
          buffer: Buffer.from(`\ufeffNotes;IP address\r\n\r\n${lines.join('\r\n')}\r\n`, 'utf16le'),
        })
      const pests = Array.from({ length: 30 }, (_, index) => `"<b>Zürich</b>; ${index}";127.0.7.${index + 1}`)
      await page.goto(`/organizations/${zone.account.id}/lists`)
      await button(page, 'Create a list').click()
      await fill(dialog, { Name: name, Description: 'Scrapers' })
      await button(dialog, 'Create').click()
      await button(page, 'Add items').click()
      await page.getByRole('tab', { name: 'Upload a file' }).click()
      await upload([...pests, ';127.0.8.300'])
      await button(dialog, 'Add').click()
      await expect(dialog.getByRole('alert')).toContainText("Line 33: '127.0.8.300' is not an address")
      await upload(pests)
      await expect(dialog).toContainText(/Found 30 items.*Line 1 is a heading/)
      await inspect(page, look, 'firewall-list-upload')
      await button(dialog, 'Add').click()
      await expect(receipt(page).filter({ hasText: `Saved 30 items in ${name}` })).toBeVisible()
      await button(page, 'Next').click()
      await expect(page.getByText('26–30 of 30 items')).toBeVisible()
      await inspect(page, look, 'firewall-list')

      await setRules(zone, CUSTOM, block(`ip.src in $${name}`))
      const [listed, removed] = [{ from: '127.0.7.1' }, { from: '127.0.7.17' }]
      await page.getByRole('searchbox').fill(removed.from)
      await expect(row(page, '127.0.7.')).toHaveText([/127\.0\.7\.17<b>Zürich<\/b>; 16/])
      await button(page, `Remove ${removed.from}`).click()
      await button(dialog, 'Remove').click()
      await expectLive(page, `Removed ${removed.from}`)
      expect([await fateOf(host, '/', listed), await fateOf(host, '/', removed)]).toEqual(['blocked', 'served'])
      await button(page, 'Delete the list').click()
      await dialog.getByRole('textbox').fill(name)
      await button(dialog, 'Delete list').click()
      await expect(dialog.getByRole('alert')).toContainText('A rule uses the list')

      await page.goto(`/zones/${zone.id}/firewall/access-rules`)
      await button(page, 'Add an access rule').click()
      await fill(dialog, { 'Visitors from': '127.0.7.0/25', Notes: 'The office' })
      await choice(dialog, 'Action').selectOption('Allow')
      await button(dialog, 'Add').click()
      await expect(field(dialog, 'Visitors from')).toHaveAccessibleDescription(/A range must be \/16 or \/24/)
      await fill(dialog, { 'Visitors from': '127.0.7.0/24' })
      await button(dialog, 'Add').click()
      await expectLive(page, 'Added the rule for 127.0.7.0/24')
      expect(await fateOf(host, '/', listed)).toBe('served')
      await button(page, 'Edit the rule for 127.0.7.0/24').click()
      await choice(dialog, 'Action').selectOption('Challenge')
      await button(dialog, 'Save').click()
      await expectLive(page, 'Changed the rule')
      expect(await fateOf(host, '/', removed)).toBe('challenged')
      await inspect(page, look, 'firewall-access-rules')
    })
  })
}

test('an organization’s access rule holds for its site, and a reader changes nothing @thorough', async ({
  page,
  zone,
  host,
}) => {
  const dialog = page.getByRole('dialog')
  const visitor = { from: '127.0.9.9' }
  await page.goto(`/organizations/${zone.account.id}/firewall/access-rules`)
  await button(page, 'Add an access rule').click()
  await fill(dialog, { 'Visitors from': visitor.from })
  await button(dialog, 'Add').click()
  await expectLive(page, 'Added the rule')
  expect(await fateOf(host, '/', visitor)).toBe('blocked')
  await button(page, `Delete the rule for ${visitor.from}`).click()
  await button(dialog, 'Delete').click()
  await expectLive(page, 'Deleted the rule')
  expect(await fateOf(host, '/', visitor)).toBe('served')

  await setRules(zone, CUSTOM, block('true'))
  expect(await fateOf(host, '/')).toBe('blocked')
  const params = { path: { account_id: zone.account.id } }
  const roles = await result(api.GET('/accounts/{account_id}/roles', { params }))
  const reader = roles.filter(({ name }) => name === 'Administrator Read Only').map(({ id }) => ({ id }))
  const body = { email: newAddress('reader'), roles: reader, send_mail: false }
  await page.goto('about:blank')
  await page.context().clearCookies()
  await joinAsNewUser(
    page,
    (await result(api.POST('/accounts/{account_id}/members', { params, body }))).invitation_link,
  )

  const writes = page.getByRole('button', { name: /^(Add|Change|Create|Send|Trace|Turn|I’m under)/ })
  await page.goto(`/zones/${zone.id}/firewall?source=custom_rule`)
  await page.getByRole('list', { name: 'Events' }).getByRole('button').click()
  await expect(page.getByRole('group', { name: 'Exception' })).toContainText('Your roles do not let you add it')
  await expect(writes.or(page.getByRole('link', { name: /^(Draft|Edit)/ }))).toHaveCount(0)
  for (const [tab, title] of [
    ['Access rules', 'No access rules yet'],
    ['Trace', 'Trace'],
    ['Settings', 'Privacy Pass'],
  ] as const) {
    await link(page, tab).click()
    await expect(heading(page, title)).toBeVisible()
    await expect(writes).toHaveCount(0)
  }
  await expect(region(page, 'Privacy Pass').getByRole('switch')).toBeDisabled()
  await page.goto(`/organizations/${zone.account.id}/lists`)
  await expect(region(page, 'Lists')).toContainText('Your roles do not let you change this')
})
