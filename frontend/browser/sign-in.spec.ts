import { expect, test } from './support/fixtures'
import { button, draftRecord, expectLive, field, heading, openDns, signIn } from './support/page'
import { stack } from './support/stack'

test.describe('signed out', () => {
  test.use({ isSignedIn: false })

  test('a link leads through sign-in to where it pointed', async ({ page, zone }) => {
    const address = `/zones/${zone.id}/dns?search=1.10&type=A`
    await page.goto(address)
    await signIn(page, 'not the password')
    await expect(page.getByRole('alert')).toContainText(/password/)
    await signIn(page)
    await expect(page).toHaveURL(address)
    await expect(page.getByRole('searchbox')).toHaveValue('1.10')
  })
})

test('an expired sign-in is renewed without losing the form', async ({ page, zone }) => {
  await openDns(page, zone)
  const form = await draftRecord(page, 'TXT', { Name: 'note', Text: 'typed with care' })
  await page.context().clearCookies()
  await button(form, 'Save').click()

  const dialog = page.getByRole('dialog', { name: 'Your sign-in has expired' })
  await field(dialog, 'Password').fill(stack.password)
  await button(dialog, 'Sign in').click()
  await expect(dialog).toBeHidden()
  await expect(field(form, 'Text')).toHaveValue('typed with care')
  await button(form, 'Save').click()
  await expectLive(page, 'Added TXT record note')
})

test('signing out ends the session', async ({ page }) => {
  await page.goto('/')
  await button(page, `Account: ${stack.email}`).click()
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
  await expect(heading(page, 'Sign in')).toBeVisible()
  expect((await page.request.get('/client/v4/user')).status()).toBe(401)
})
