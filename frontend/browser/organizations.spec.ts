import type { Page } from '@playwright/test'

import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { totpCode } from './support/keys'
import { mailedLink } from './support/mail'
import { button, choice, field, heading, link, region } from './support/page'
import { apiOf, joinAsNewUser, newAddress } from './support/people'
import { api, unique } from './support/stack'
import { newTeam, row, test, toast } from './support/team'

type Team = Awaited<ReturnType<typeof newTeam>>

const switcher = (page: Page, name: string) => button(page, `Switch organization: ${name}`)

/** Joining by a mailed link verifies the address, and only then do invitations to it show. */
async function admitByMail(page: Page, team: Team) {
  const email = newAddress()
  const body = { email, roles: await team.rolesOf(['Administrator']) }
  await result(team.api.POST('/accounts/{account_id}/members', { params: team.params, body }))
  await joinAsNewUser(page, await mailedLink(email, '/invitation'))
  return email
}

async function addAuthenticatorApp(page: Page) {
  const { token, seed } = await result(apiOf(page).POST('/user/totp/seed'))
  await result(apiOf(page).POST('/user/totp', { body: { token, code: totpCode(seed) } }))
}

test('a user joins, declines, switches and leaves, and the site list follows @thorough', async ({
  page,
  otherPage,
}) => {
  const first = await newTeam(otherPage)
  const shop = await first.addZone('shop')
  const email = await admitByMail(page, first)
  const unwanted = await newTeam(otherPage)
  await unwanted.invite(email, ['DNS'])
  const second = await newTeam(otherPage)
  const blog = await second.addZone('blog')
  await second.invite(email, ['Administrator'])
  const [one, two] = [first.organization.name, second.organization.name]

  await page.goto('/')
  await expect(link(page, shop.name)).toBeVisible()
  await button(page, `Decline ${unwanted.organization.name}`).click()
  await expect(row(page, unwanted.organization.name)).toBeHidden()
  await button(page, `Join ${two}`).click()
  await expect(link(page, blog.name)).toBeVisible()
  await expect(link(page, shop.name)).toBeHidden()
  await expect(region(page, 'Invitations')).toBeHidden()

  await page.goto('/add-site')
  await expect(choice(page, 'Organization')).toHaveValue(second.organization.id)
  await button(page, 'Go to a site').click()
  await expect(page.getByRole('option', { name: '.test' })).toHaveText([new RegExp(blog.name)])
  await page.getByLabel('Find a site').fill(shop.name)
  await page.getByRole('option', { name: shop.name }).click()
  await switcher(page, one).click()
  await page.getByRole('option', { name: two }).click()
  await expect(link(page, blog.name)).toBeVisible()

  await page.goto('/organizations')
  for (const name of [two, one]) {
    await expect(switcher(page, name)).toBeVisible()
    await button(page, `Leave ${name}`).click()
    await button(page, 'Leave organization').click()
  }
  await expect(heading(page, 'You are in no organization')).toBeVisible()
  expect(await second.members()).toHaveLength(1)
})

test('one of a hundred organizations is a few keys away @thorough', async ({ page }) => {
  const { email, api: own } = await newTeam(page, 'Agency')
  for (let index = 1; index < 100; index++) {
    const body = { name: `Client ${index}`, owner_email: email, send_mail: false }
    const { invitation_link } = await result(api.POST('/operator/organizations', { body }))
    await result(own.POST('/invitations/accept', { body: { token: new URL(invitation_link ?? '').hash.slice(1) } }))
  }
  await page.goto('/organizations')
  await expect(page.getByText('1–20 of 100 organizations')).toBeVisible()
  await link(page, 'Organization').click()
  await link(page, 'Roles').click()
  await switcher(page, 'Agency').click()
  await expect(page.getByText('93 more: type to narrow the list')).toBeVisible()
  await page.getByLabel('Find an organization').fill('ent 87')
  await expect(page.getByRole('option').first()).toHaveAttribute('data-combobox-selected')
  await page.keyboard.press('Enter')
  await expect(page).toHaveTitle('Roles · Client 87 · Selvedge')
})

test.describe(() => {
  test.use({ isSignedIn: true })

  test('an organization is created, set up, and deleted after a preview @thorough', async ({ page }) => {
    const [name, renamed] = [unique('Mill'), unique('Weavers')]
    await page.goto('/organizations')
    await button(page, 'Create an organization').click()
    await field(page, 'Name').fill(name)
    await button(page, 'Create').click()
    await link(page, 'Add a site').first().click()
    await field(page, 'Domain').fill(`${unique('site')}.test`)
    await button(page, 'Continue').click()
    await expect(heading(page, 'No records yet')).toBeVisible()
    await expect(switcher(page, name)).toBeVisible()

    await switcher(page, name).click()
    await page.getByRole('option', { name: 'Manage this organization' }).click()
    await link(page, 'Settings').click()
    await field(page, 'Name').fill(renamed)
    await button(page, 'Rename').click()
    await expect(switcher(page, renamed)).toBeVisible()
    await choice(page, 'When idle for').selectOption('8 hours')
    await button(page, 'Save timeouts').click()
    await expect(toast(page, 'Saved the timeouts')).toBeVisible()
    const find = () => result(apiOf(page).GET('/accounts', { params: { query: { name: renamed } } }))
    expect(await find()).toMatchObject([{ settings: { idle_timeout_minutes: 480, absolute_timeout_minutes: null } }])

    await button(region(page, 'Delete this organization'), 'Delete').click()
    await expect(page.getByRole('dialog')).toContainText('1 zone')
    await field(page, `Type ${renamed} to confirm`).fill(renamed)
    await button(page, 'Delete organization').click()
    await expect(heading(page, 'Organizations')).toBeVisible()
    expect(await find()).toEqual([])
  })
})

test('the last Super Administrator is told why they cannot leave', async ({ page }) => {
  const { organization } = await newTeam(page)
  await page.goto('/organizations')
  await button(page, `Leave ${organization.name}`).click()
  await button(page, 'Leave organization').click()
  await expect(page.getByRole('alert')).toContainText('must keep a Super Administrator')
})

test('a required factor says whom it would bar, and shows them the way back @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(page)
  const zone = await team.addZone()
  const member = await team.admit(otherPage, ['DNS'])
  const secondFactor = page.getByRole('radio', { name: 'A second factor' })
  await page.goto(team.path('settings'))
  await expect(secondFactor).toBeDisabled()
  await expect(region(page, 'Sign-in requirement')).toContainText('Add one to your own profile first.')

  await addAuthenticatorApp(page)
  await page.reload()
  await secondFactor.click()
  await expect(toast(page, '1 of 2 members would be barred')).toContainText(member.email)
  await button(page, 'Save requirement').click()
  await expect(toast(page, '1 of 2 members is barred')).toBeVisible()
  await link(page, 'Members').click()
  await expect(row(page, member.email)).toContainText('Barred: no second factor')
  await expect(row(page, team.email)).toContainText('Authenticator app')

  for (const path of ['/', team.path('settings'), `/zones/${zone.id}/dns`]) {
    await otherPage.goto(path)
    await expect(otherPage.getByText('This organization requires a second factor.')).toBeVisible()
  }
  await link(otherPage, 'Go to your security settings').click()
  await expect(otherPage).toHaveURL('/profile/security')
  await addAuthenticatorApp(otherPage)
  await otherPage.goto('/')
  await expect(link(otherPage, zone.name)).toBeVisible()
})

test('a site moves once one organization offers it and the other accepts @thorough', async ({ page, otherPage }) => {
  const giver = await newTeam(page)
  const taker = await newTeam(otherPage)
  const zone = await giver.addZone()
  const offer = async () => {
    await page.goto(`/zones/${zone.id}`)
    await button(page, 'Move').click()
    await field(page, 'Their account ID').fill(taker.organization.id)
    await button(page, 'Offer site').click()
    await expect(row(page, `Offered to account ${taker.organization.id}`)).toBeVisible()
  }
  await offer()
  await button(page, `Withdraw ${zone.name}`).click()
  await expect(button(page, 'Move')).toBeVisible()
  await offer()
  await otherPage.goto(taker.path('settings'))
  await button(otherPage, `Decline ${zone.name}`).click()
  await expect(heading(otherPage, 'No offers')).toBeVisible()
  await offer()
  await otherPage.reload()
  await expect(row(otherPage, zone.name)).toContainText(`Offered by ${giver.organization.name}`)
  await button(otherPage, `Accept ${zone.name}`).click()
  await expect(heading(otherPage, 'No offers')).toBeVisible()

  await link(otherPage, 'Sites').click()
  await link(otherPage, zone.name).click()
  await expect(toast(otherPage, 'Update the name servers at your registrar')).toContainText(zone.name_servers[0] ?? '?')
  // The giver's open page learns of it by itself.
  await expect(heading(page, 'Page not found')).toBeVisible()
})
