import { result } from '@/api/client'

import { expect, test } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { addKey, plugInKey, saveRecoveryCodes, totpCode } from './support/keys'
import { mailedLink } from './support/mail'
import { button, field, heading, link, region } from './support/page'
import { apiOf, newAddress, newOwner, PASSWORD, signInAs, signOut } from './support/people'
import { api } from './support/stack'

test.use({ isSignedIn: false })

const NEW_PASSWORD = 'another thread entirely'

test('a forgotten password is reset by mail', async ({ page }) => {
  const { email } = await newOwner(page)
  await signOut(page)
  await link(page, 'Forgot your password?').click()
  await expect(heading(page, 'Reset your password')).toBeVisible()
  await field(page, 'Email').fill(email)
  await button(page, 'Mail me a link').click()
  await page.goto(await mailedLink(email, '/reset-password'))
  await field(page, 'New password').fill('short')
  await button(page, 'Change password').click()
  await expect(page.getByText('A password needs at least 12 characters')).toBeVisible()
  await field(page, 'New password').fill(NEW_PASSWORD)
  await button(page, 'Change password').click()
  await button(page, 'Go to sign-in').click()
  await signInAs(page, email, NEW_PASSWORD)
  await expect(button(page, `Account: ${email}`)).toBeVisible()
})

test('a user changes their password, and ends a sign-in elsewhere @thorough', async ({ page, browser }) => {
  const { email } = await newOwner(page)
  await page.goto('/profile/security')
  await button(page, 'Change password').click()
  await field(page, 'New password').fill(NEW_PASSWORD)
  await button(page, 'Save').click()
  await expect(page.getByText('Changed your password')).toBeVisible()

  const elsewhere = await browser.newPage({ userAgent: 'Mozilla/5.0 (Windows NT 10.0) Firefox/140.0' })
  await result(apiOf(elsewhere).POST('/session', { body: { email, password: NEW_PASSWORD } }))
  await page.reload()
  await button(page, 'End the sign-in of Firefox on Windows').click()
  await expect(region(page, 'Sign-ins').getByRole('listitem')).toHaveText([/This browser/])
  expect((await apiOf(elsewhere).GET('/user')).response.status).toBe(401)
  await elsewhere.close()
})

test('a user edits their details, and can leave once no organization depends on them @thorough', async ({ page }) => {
  const { email, organization, api: own } = await newOwner(page)
  await page.goto('/profile')
  await field(page, 'First name').fill('Weaver')
  await button(page, 'Save').click()
  await expect(page.getByText('Saved your details')).toBeVisible()
  expect((await result(own.GET('/user'))).first_name).toBe('Weaver')

  await button(page, 'Delete').click()
  await expect(page.getByRole('dialog')).toContainText(`last Super Administrator of ${organization.name}`)
  await result(own.DELETE('/accounts/{account_id}', { params: { path: { account_id: organization.id } } }))
  await page.reload()
  await button(page, 'Delete').click()
  await field(page, `Type ${email} to confirm`).fill(email)
  await button(page, 'Delete account').click()
  await signInAs(page, email)
  await expect(page.getByRole('alert')).toContainText('wrong')
})

test('the dashboard says when its requests come with nobody at the keyboard @thorough', async ({ page }) => {
  await newOwner(page)
  await page.clock.install()
  await page.goto('/profile')
  await expect(region(page, 'Email')).toBeVisible()
  const isUnattended = async (act: () => Promise<unknown>) => {
    const sent = page.waitForRequest((request) => request.url().endsWith('/client/v4/user'))
    await act()
    return 'selvedge-unattended' in (await sent).headers()
  }
  await page.clock.fastForward('01:00')
  expect(await isUnattended(() => page.evaluate(() => dispatchEvent(new Event('visibilitychange'))))).toBe(true)
  expect(await isUnattended(() => button(page, 'Save').click())).toBe(false)
})

for (const [look, options] of looks()) {
  test.describe(look, () => {
    test.use(options)

    test('the pages of joining and signing in are accessible and fit the screen', async ({ page }) => {
      const see = async (name: string, shown: string) => {
        await expect(page.getByText(shown).first()).toBeVisible()
        await inspect(page, look, name)
      }
      const email = newAddress()
      const body = { name: 'Warp and Weft', owner_email: email, send_mail: false }
      await page.goto((await result(api.POST('/operator/organizations', { body }))).invitation_link ?? '')
      await see('invitation', 'Join Warp and Weft')
      await field(page, 'Password').fill(PASSWORD)
      await button(page, 'Create account and join').click()
      await expect(button(page, `Account: ${email}`)).toBeVisible()
      await page.goto('/profile')
      await see('profile', 'Your details')

      await button(page, 'Later').click()
      await link(page, 'Security').click()
      await button(page, 'Set up an app').click()
      await see('totp', 'Scan this')
      const seed = await page.getByRole('group', { name: 'set-up key' }).locator('pre').innerText()
      await field(page, 'Code from your app').fill(totpCode(seed))
      await button(page, 'Add app').click()
      await see('recovery-codes', 'Save your recovery codes')
      await saveRecoveryCodes(page)
      await plugInKey(page)
      await addKey(page, 'Keyring')
      await expect(button(page, 'Rename Keyring')).toBeVisible()

      await signOut(page)
      await signInAs(page, email)
      await button(page, 'Use your authenticator app').click()
      await see('second-factor', 'Code from your app')
      await field(page, 'Code from your app').fill(totpCode(seed, 1))
      await button(page, 'Continue').click()
      await see('security', 'You signed in with a code')
      await button(page, 'Replace the app').click()
      await see('proof', 'Have your key')
      await page.goto('/reset-password#token')
      await see('reset-password', 'Choose a new password')
    })
  })
}
