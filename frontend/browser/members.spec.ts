import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { mailedLink } from './support/mail'
import { button, choice, copy, field, link, region } from './support/page'
import { apiOf, joinAsNewUser, newAddress } from './support/people'
import { chooseSite, newTeam, row, test, toast } from './support/team'

test('an invitation’s link gives the roles, sites and limits that were chosen @thorough', async ({
  page,
  otherPage,
}) => {
  const team = await newTeam(page)
  const shop = await team.addZone('shop')
  await team.addZone('blog')
  const email = newAddress()
  await page.goto('/')
  await link(page, 'Organization').click()
  await button(page, 'Invite a member').click()
  await field(page, 'Email').fill(email)
  await choice(page, 'Role').selectOption('DNS')
  await choice(page, 'Applies to').selectOption('Chosen sites')
  await button(page, 'Invite').click()
  await expect(page.getByText('Choose at least one site.')).toBeVisible()
  await chooseSite(page, 1, shop)
  await button(page, 'Add another role').click()
  await choice(page, 'Role').last().selectOption('Audit Logs Viewer')
  const lastDay = `${new Date().getFullYear() + 1}-03-04`
  await page.getByLabel('Last day').fill(lastDay)
  await field(page, 'End after days unused').fill('30')
  await page.getByRole('switch', { name: 'API access' }).uncheck()
  await page.getByRole('radio', { name: 'Give me a link' }).check()
  await button(page, 'Invite').click()
  const invitation = await copy(page, 'invitation link')
  await button(page, 'Done').click()
  await expect(row(page, email)).toContainText('Invited')
  await expect(button(page, 'Invite a member')).toBeFocused()

  await joinAsNewUser(otherPage, invitation)
  expect(await result(apiOf(otherPage).GET('/zones'))).toMatchObject([{ id: shop.id }])
  await page.reload()
  await expect(row(page, email)).toContainText(`DNS on ${shop.name} · Audit Logs Viewer`)
  await expect(row(page, email)).toContainText(/Access until Mar 4, \d+ · Ends after 30 days unused · No API access/)
  await expect(row(page, email)).toContainText('No second factor')
})

test('a mailed invitation is reissued and withdrawn, and each time the old link dies @thorough', async ({
  page,
  otherPage,
}) => {
  const team = await newTeam(page)
  const email = newAddress()
  await page.goto(team.path('members'))
  await button(page, 'Invite a member').click()
  await field(page, 'Email').fill(team.email)
  await choice(page, 'Role').selectOption('Administrator')
  await button(page, 'Invite').click()
  await expect(field(page, 'Email')).toHaveAccessibleDescription(/is a member already/)
  await field(page, 'Email').fill(email)
  await button(page, 'Invite').click()
  const mailed = await mailedLink(email, '/invitation')

  await button(page, `Reissue ${email}`).click()
  await page.getByRole('radio', { name: 'Give me a link' }).check()
  await button(page, 'Reissue invitation').click()
  const reissued = await copy(page, 'invitation link')
  await button(page, 'Done').click()
  await expect(joinAsNewUser(otherPage, mailed)).rejects.toThrow('expired')

  await choice(page, 'Filter by status').selectOption('Invited')
  await expect(row(page, team.email)).toBeHidden()
  await button(page, `Withdraw ${email}`).click()
  await button(page, 'Withdraw invitation').click()
  await expect(page.getByText('Nobody matches')).toBeVisible()
  await expect(joinAsNewUser(otherPage, reissued)).rejects.toThrow('withdrawn')
})

test('a member is found, edited and removed, but never over another’s edit @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(page)
  const member = await team.admit(otherPage, [['DNS', await team.addZone()]])
  await page.goto(team.path('members'))
  await page.getByRole('searchbox').fill(member.email)
  await expect(row(page, team.email)).toBeHidden()

  await button(page, `Edit ${member.email}`).click()
  await choice(page, 'Role').selectOption('Firewall')
  const meanwhile = { params: member.params, body: { api_access_enabled: false } }
  await result(team.api.PUT('/accounts/{account_id}/members/{member_id}', meanwhile))
  await button(page, 'Save').click()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('changed')
  await button(page, 'Cancel').click()
  await button(page, `Edit ${member.email}`).click()
  await choice(page, 'Applies to').selectOption('Whole organization')
  await button(page, 'Save').click()
  await expect(toast(page, `Saved the access of ${member.email}`)).toBeVisible()
  expect((await team.members()).find(({ id }) => id === member.id)).toMatchObject({
    roles: [{ name: 'DNS', zones: null }],
    api_access_enabled: false,
  })

  await button(page, `Remove ${member.email}`).click()
  await button(page, 'Remove member').click()
  await expect(toast(page, `Removed ${member.email}`)).toBeVisible()
  expect(await team.members()).toHaveLength(1)
})

test('a custom role is built, given, edited and deleted @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(page)
  const zone = await team.addZone()
  const permission = (name: string) => page.getByRole('checkbox', { name })
  await page.goto(team.path('roles'))
  await button(page, 'Create a role').click()
  await field(page, 'Name').fill('<b>Night shift</b>')
  await button(page, 'Create role').click()
  await expect(page.getByText('Choose at least one permission.')).toBeVisible()
  await permission('Change DNS').check()
  await expect(permission('See DNS')).toBeChecked()
  await expect(permission('See Sites')).toBeChecked()
  await button(page, 'Create role').click()
  await expect(row(page, '<b>Night shift</b>')).toBeVisible()

  const member = await team.admit(otherPage, ['<b>Night shift</b>'])
  const held = async () =>
    (await result(apiOf(otherPage).GET('/zones/{zone_id}', { params: { path: { zone_id: zone.id } } }))).permissions
  expect(await held()).toContain('#dns_records:edit')
  await button(page, 'Edit <b>Night shift</b>').click()
  await field(page, 'Name').fill('Reviewer')
  await permission('Change DNS').uncheck()
  await button(page, 'Save role').click()
  await expect(toast(page, 'Saved the role Reviewer')).toBeVisible()
  expect(await held()).toEqual(['#zone:read', '#dns_records:read'])

  await button(page, 'Delete Reviewer').click()
  await button(page, 'Delete role').click()
  await expect(page.getByRole('alert')).toContainText(`${member.email} has this role`)
  await result(team.api.DELETE('/accounts/{account_id}/members/{member_id}', { params: member.params }))
  await button(page, 'Delete role').click()
  await expect(region(page, 'Custom roles')).toContainText('No custom roles yet')
})

test('whoever manages members is told what they cannot grant @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(otherPage)
  const zone = await team.addZone()
  await team.addRole('Recruiter', 'member:edit')
  const ends_on = new Date(Date.now() + 30 * 86_400_000).toISOString()
  await team.admit(page, ['Recruiter', ['DNS', zone]], { ends_on })
  await page.goto(team.path('members'))
  await expect(row(page, team.email)).toContainText('You cannot change this member, since you lack')
  await expect(row(page, team.email).getByRole('button')).toHaveCount(0)

  const email = newAddress()
  await button(page, 'Invite a member').click()
  await field(page, 'Email').fill(email)
  await expect(page.getByRole('option', { name: /^Firewall \(you lack .*WAF Write/ })).toBeDisabled()
  await expect(page.getByLabel('Last day')).toHaveAccessibleDescription(/No later than your own/)
  await choice(page, 'Role').selectOption('DNS')
  const warning = page.getByText('You cannot give this role on the whole organization')
  await expect(warning).toBeVisible()
  await chooseSite(page, 1, zone)
  await expect(page.getByText('You cannot give this role')).toBeHidden()
  await button(page, 'Invite').click()
  await expect(button(page, `Edit ${email}`)).toBeVisible()

  await link(page, 'Roles').click()
  await button(page, 'Create a role').click()
  await expect(page.getByRole('checkbox', { name: 'Change DNS' })).toBeDisabled()
  await expect(page.getByRole('checkbox', { name: 'See Members and roles' })).toBeEnabled()
})
