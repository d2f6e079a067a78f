import type { Page } from '@playwright/test'

import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { button, draftRecord, expectLive, field, heading, link, openDns, recordRow, region } from './support/page'
import { linksOf, newTeam, row, test } from './support/team'

/** A page that shows only what a member may see has nothing refused. */
function refusalsOf(page: Page) {
  const refused: string[] = []
  page.on('response', (response) => {
    if (response.status() === 403) refused.push(response.url())
  })
  return refused
}

test('a DNS member sees only DNS, and only on their site', async ({ page, otherPage }) => {
  const team = await newTeam(otherPage)
  const [zone, hidden] = [await team.addZone(), await team.addZone()]
  await team.admit(page, [['DNS', zone]])
  const refused = refusalsOf(page)
  await page.goto('/')
  await expect(row(page, '.test')).toHaveText([new RegExp(zone.name)])
  await expect(link(page, 'Add a site')).toBeHidden()
  await link(page, zone.name).click()
  await expect(page).toHaveURL(`/zones/${zone.id}/dns`)
  await expect(linksOf(page, 'Apps')).toHaveText(['DNS', 'History'])
  await draftRecord(page, 'TXT', { Name: 'note', Text: 'hello' })
  await button(page, 'Save').click()
  await expectLive(page, 'TXT record note')
  await page.goto(team.path(''))
  await expect(linksOf(page, 'Sections')).toHaveText(['Approvals', 'Settings'])
  await linksOf(page, 'Sections').last().click()
  await expect(field(page, 'Name')).toBeDisabled()
  await expect(region(page, 'Delete this organization')).toBeHidden()
  expect(refused).toEqual([])

  await page.goto(team.path('members'))
  await expect(heading(page, 'Your roles do not include Members')).toBeVisible()
  await page.goto('/add-site')
  await expect(heading(page, `Your roles do not include adding sites to ${team.organization.name}`)).toBeVisible()
  await page.goto(`/zones/${hidden.id}/dns`)
  await expect(heading(page, 'Page not found')).toBeVisible()
})

test('a read-only member sees everything, and is told why nothing can be changed @thorough', async ({
  page,
  otherPage,
}) => {
  const team = await newTeam(otherPage)
  const zone = await team.addZone()
  const record = { type: 'A', name: 'www', content: '127.0.0.9', proxied: true }
  await result(team.api.POST('/zones/{zone_id}/dns_records', { params: { path: { zone_id: zone.id } }, body: record }))
  await team.admit(page, ['Administrator Read Only'])
  const refused = refusalsOf(page)
  await page.goto(`/zones/${zone.id}`)
  await expect(region(page, 'Pause the proxy')).toContainText('Your roles do not let you change this.')
  await expect(region(page, 'Delete this site')).toBeHidden()
  await link(page, 'DNS').click()
  await expect(recordRow(page, '127.0.0.9')).toContainText('Proxied')
  await expect(region(page, 'Records')).toContainText('see these records, but not change them')
  await expect(page.getByRole('button', { name: /^(Add record|Import|Edit)/ })).toHaveCount(0)
  await expect(region(page, 'Records').getByRole('switch')).toHaveCount(0)
  await expect(region(page, 'DNSSEC').getByRole('switch')).toBeDisabled()
  await expect(button(page, 'Export')).toBeVisible()
  await link(page, 'SSL/TLS').click()
  await expect(page.getByRole('radio', { name: 'Off' })).toBeDisabled()
  for (const tab of ['Edge certificates', 'Origin server', 'Client certificates']) {
    await link(page, tab).click()
    await expect(page).toHaveTitle(new RegExp(`^${tab}`))
    await expect(page.getByRole('status', { name: /^Loading/ })).toHaveCount(0)
    await expect(page.getByRole('button', { name: /^(Order|Upload|Create|Add|Change|Save)/ })).toHaveCount(0)
    await expect(page.getByRole('main').locator('input:enabled, select:enabled')).toHaveCount(0)
  }
  await page.goto(team.path('members'))
  await expect(row(page, team.email)).toContainText('Super Administrator')
  await expect(region(page, 'Members')).toContainText('do not let you invite or change members')
  await expect(page.getByRole('button', { name: /^(Invite|Edit|Remove)/ })).toHaveCount(0)
  expect(refused).toEqual([])
})

test('a member without DNS gets neither its app nor its figures @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(otherPage)
  const zone = await team.addZone()
  await team.admit(page, ['Analytics'])
  const refused = refusalsOf(page)
  await page.goto(`/zones/${zone.id}`)
  await expect(button(page, 'Copy dig command')).toBeVisible()
  await expect(linksOf(page, 'Apps')).toHaveText(['Overview', 'Analytics', 'History'])
  await expect(page.getByText('Proxied records')).toBeHidden()
  await openDns(page, zone)
  await expect(heading(page, 'Your roles do not include DNS')).toBeVisible()
  await page.goto(`/zones/${zone.id}/ssl-tls/origin`)
  await expect(heading(page, 'Your roles do not include SSL/TLS')).toBeVisible()
  await page.goto(`/zones/${zone.id}/setup`)
  await expect(heading(page, 'Your roles do not include setting up this site')).toBeVisible()
  expect(refused).toEqual([])
})

test('an SSL/TLS member gets only that app, and all of it @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(otherPage)
  const zone = await team.addZone()
  await team.admit(page, ['SSL/TLS'])
  const refused = refusalsOf(page)
  await page.goto(`/zones/${zone.id}`)
  await expect(linksOf(page, 'Apps')).toHaveText(['SSL/TLS', 'History'])
  await page.getByRole('radio', { name: 'Full (strict)' }).check()
  await button(page, 'Save mode').click()
  await expectLive(page, 'Full (strict)')
  expect(refused).toEqual([])
})

test('an open page follows when a role is taken away @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(otherPage)
  const zone = await team.addZone()
  const { params } = await team.admit(page, ['Administrator'])
  await page.goto(`/zones/${zone.id}`)
  await expect(region(page, 'Move to another organization')).toContainText('Only a Super Administrator')
  await link(page, 'DNS').click()
  await draftRecord(page, 'TXT', { Name: 'note', Text: 'hello' })
  const body = { roles: await team.rolesOf(['Administrator Read Only']) }
  await result(team.api.PUT('/accounts/{account_id}/members/{member_id}', { params, body }))
  await button(page, 'Save').click()
  await expect(button(page, 'Add record')).toBeHidden()

  await result(team.api.DELETE('/accounts/{account_id}/members/{member_id}', { params }))
  await link(page, 'Overview').click()
  await expect(heading(page, 'Page not found')).toBeVisible()
  await link(page, 'Go to your sites').click()
  await expect(heading(page, 'You are in no organization')).toBeVisible()
})
