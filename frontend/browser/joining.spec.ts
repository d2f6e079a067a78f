import { result } from '@/api/client'

import { expect, test } from './support/fixtures'
import { addKey, plugInKey, saveRecoveryCodes } from './support/keys'
import { mailedLink } from './support/mail'
import { button, draftRecord, expectLive, field, fill, heading, link, region } from './support/page'
import { apiOf, newAddress, newOwner, PASSWORD, signInAs, signOut } from './support/people'
import { api, unique } from './support/stack'

test.use({ isSignedIn: false })

type Owner = Awaited<ReturnType<typeof newOwner>>

async function invite(owner: Owner, email: string, roleName: string) {
  const params = { path: { account_id: owner.organization.id } }
  const roles = await result(owner.api.GET('/accounts/{account_id}/roles', { params }))
  const chosen = roles.filter(({ name }) => name === roleName).map(({ id }) => ({ id }))
  await result(owner.api.POST('/accounts/{account_id}/members', { params, body: { email, roles: chosen } }))
  return mailedLink(email, '/invitation')
}

test('from a mailed invitation, through key enrolment and a DNS edit, to its line in the audit log', async ({
  page,
  browser,
}) => {
  const ownerPage = await browser.newPage()
  const owner = await newOwner(ownerPage)
  const { id, name } = owner.organization
  await plugInKey(ownerPage)
  await ownerPage.goto('/profile/security')
  await addKey(ownerPage, 'Keyring')
  await saveRecoveryCodes(ownerPage)
  const settings = { enforce_security_key: true }
  await result(
    owner.api.PUT('/accounts/{account_id}', { params: { path: { account_id: id } }, body: { name, settings } }),
  )
  const zone = await result(owner.api.POST('/zones', { body: { name: `${unique('shop')}.test`, account: { id } } }))
  const email = newAddress('weaver')

  await page.goto(await invite(owner, email, 'DNS'))
  await expect(heading(page, `Join ${name}`)).toBeVisible()
  await fill(page, { 'First name': 'Weaver', Password: PASSWORD })
  await button(page, 'Create account and join').click()
  await expect(page.getByText(`${name} needs a stronger sign-in`)).toBeVisible()
  const records = await apiOf(page).GET('/zones/{zone_id}/dns_records', { params: { path: { zone_id: zone.id } } })
  expect(records.error?.errors[0]?.code).toBe(9121)

  await plugInKey(page)
  await addKey(page, 'Laptop')
  await saveRecoveryCodes(page)
  await link(page, 'Go to its sites').click()
  await link(page, zone.name).click()
  await link(page.getByRole('navigation', { name: 'Apps' }), 'DNS').click()
  const form = await draftRecord(page, 'TXT', { Name: 'note', Text: 'woven in' })
  await button(form, 'Save').click()
  await expectLive(page, 'Added TXT record note')

  await ownerPage.goto(`/organizations/${id}/audit-log`)
  const lines = ownerPage.getByRole('table', { name: 'Audit log' }).getByRole('row').filter({ hasText: email })
  await expect(lines.filter({ hasText: `Added the TXT record note.${zone.name}` })).toHaveCount(1)
  await expect(lines.filter({ hasText: 'security key Laptop' })).toHaveCount(1)
  await ownerPage.close()
})

test('someone with an account signs in on the invitation page, and the link then works no more @thorough', async ({
  page,
}) => {
  const guest = await newOwner(page)
  const host = await newOwner(page)
  const invitation = await invite(host, guest.email, 'Administrator')
  await page.goto(invitation)
  await expect(page.getByText(`you are signed in as ${host.email}`)).toBeVisible()
  await button(page, 'Use another account').click()
  await page.getByText('I have an account').click()
  await field(page, 'Password').fill(PASSWORD)
  await button(page, 'Sign in').click()
  await button(page, 'Accept the invitation').click()
  await expect(page).toHaveURL(`/?organization=${host.organization.id}`)
  await page.goto(invitation)
  await expect(heading(page, 'This link does not work')).toBeVisible()
})

test('where sign-up is open, a mailed link leads to a new user with an organization @thorough', async ({ page }) => {
  await page.goto('/sign-up')
  await expect(heading(page, 'You need an invitation')).toBeVisible()
  const before = await result(api.GET('/operator/settings'))
  await result(api.PUT('/operator/settings', { body: { sign_up: 'open' } }))
  try {
    const email = newAddress()
    await page.goto('/sign-in')
    await link(page, 'Create an account').click()
    await expect(heading(page, 'Create an account')).toBeVisible()
    await field(page, 'Email').fill(email)
    await button(page, 'Mail me a link').click()
    await page.goto(await mailedLink(email, '/sign-up'))
    await fill(page, { Organization: 'Warp and Weft', Password: PASSWORD })
    await button(page, 'Create account').click()
    await expect(button(page, `Account: ${email}`)).toBeVisible()
    expect(await result(apiOf(page).GET('/accounts'))).toMatchObject([{ name: 'Warp and Weft' }])
  } finally {
    await result(api.PUT('/operator/settings', { body: { sign_up: before.sign_up } }))
  }
})

test('an address is verified from the notice, by someone who is signed in @thorough', async ({ page }) => {
  const { email } = await newOwner(page)
  await page.goto('/')
  await button(page, 'Mail me a link').click()
  await signOut(page, await mailedLink(email, '/verify-email'))
  await signInAs(page, email)
  await button(page, 'This is my address').click()
  await expect(heading(page, 'Your address is verified')).toBeVisible()
  await page.goto('/profile')
  await expect(region(page, 'Email')).toContainText('Verified')
  await expect(button(page, 'Mail me a link')).toHaveCount(0)
})
