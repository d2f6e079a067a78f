import type { Page } from '@playwright/test'

import { result } from '@/api/client'

import { expect, test } from './support/fixtures'
import { addKey, plugInKey, saveRecoveryCodes, totpCode } from './support/keys'
import { button, field, region } from './support/page'
import { newOwner, signInAs, signOut } from './support/people'

test.use({ isSignedIn: false })

const keys = (page: Page) => region(page, 'Security keys and passkeys')
const proofDialog = (page: Page) => page.getByRole('dialog', { name: 'Confirm that it is you' })

async function ownerWithKey(page: Page, options?: { hasPin: boolean }) {
  const owner = await newOwner(page)
  const key = await plugInKey(page, options)
  await page.goto('/profile/security')
  await addKey(page, 'Keyring')
  return { ...owner, key, codes: await saveRecoveryCodes(page) }
}

async function addApp(page: Page) {
  await button(page, 'Set up an app').click()
  await expect(page.getByRole('img', { name: 'QR code of the set-up key' })).toBeVisible()
  const seed = await page.getByRole('group', { name: 'set-up key' }).locator('pre').innerText()
  await field(page, 'Code from your app').fill(totpCode(seed))
  await button(page, 'Add app').click()
  await expect(button(page, 'Remove your app')).toBeAttached()
  return seed
}

async function enterCode(page: Page, label: string, code: string) {
  await field(page, label).fill(code)
  await button(page, 'Continue').click()
}

test('a passkey signs its user in alone, until its counter goes back', async ({ page }) => {
  const { key } = await ownerWithKey(page)
  await expect(keys(page).getByText('Passkey', { exact: true })).toBeVisible()
  await signOut(page)
  await button(page, 'Use a passkey').click()
  await expect(keys(page)).toContainText('last used just now')

  await signOut(page)
  await key.turnBack()
  await button(page, 'Use a passkey').click()
  await expect(page.getByRole('alert')).toContainText('may have been copied')
})

test('a key without a PIN follows the password, and its challenge cannot be replayed @thorough', async ({ page }) => {
  const { email, api } = await ownerWithKey(page, { hasPin: false })
  await signOut(page)
  await signInAs(page, email)
  await expect(button(page, 'Use a security key')).toBeVisible()
  expect((await api.GET('/user')).response.status).toBe(401)
  await page.reload()
  const challenge = page.waitForResponse('**/second_factor/challenge')
  await button(page, 'Use a security key').click()
  const body = await (await challenge).body()
  await expect(keys(page)).toContainText('Keyring')

  await signOut(page)
  await page.route('**/second_factor/challenge', (route) => route.fulfill({ body, contentType: 'application/json' }))
  await signInAs(page, email)
  await button(page, 'Use a security key').click()
  await expect(page.getByRole('alert')).toContainText('The challenge has expired or has been used')
})

test('a recovery code lets a user replace a lost key @thorough', async ({ page }) => {
  const { email, key, codes } = await ownerWithKey(page)
  await key.unplug()
  await signOut(page)
  await signInAs(page, email)
  await button(page, 'Use a recovery code').click()
  await enterCode(page, 'Recovery code', codes[0] ?? '')
  await expect(region(page, 'Recovery codes')).toContainText('9 codes left')

  await plugInKey(page)
  await addKey(page, 'Spare')
  await button(page, 'Remove Keyring').click()
  await button(page, 'Remove key').click()
  await expect(keys(page).getByRole('listitem')).toHaveText([/Spare/])
})

test('an authenticator app is set up from its key, and asked for after the password @thorough', async ({ page }) => {
  const { email } = await newOwner(page)
  await page.goto('/profile/security')
  const seed = await addApp(page)
  expect(await saveRecoveryCodes(page)).toHaveLength(10)
  await signOut(page)
  await signInAs(page, email)
  await enterCode(page, 'Code from your app', totpCode(seed, 10))
  await expect(field(page, 'Code from your app')).toHaveAccessibleDescription(/This code is wrong/)
  await enterCode(page, 'Code from your app', totpCode(seed, 1))
  await expect(button(page, 'Remove your app')).toBeVisible()
})

test('after a sign-in by code, a sensitive change asks for the key and then goes through', async ({ page }) => {
  const { email, api, organization } = await ownerWithKey(page)
  const seed = await addApp(page)
  const params = { path: { account_id: organization.id } }
  await result(
    api.PUT('/accounts/{account_id}', {
      params,
      body: { name: organization.name, settings: { enforce_security_key: true } },
    }),
  )
  await signOut(page)
  await signInAs(page, email)
  await button(page, 'Use your authenticator app').click()
  await enterCode(page, 'Code from your app', totpCode(seed, 1))
  await expect(page.getByText(`${organization.name} needs a stronger sign-in`)).toBeVisible()
  await expect(button(page, 'Use your key now')).toBeVisible()

  await button(page, 'Rename Keyring').click()
  await field(page, 'Name').fill('Desk')
  await button(page, 'Save').click()
  await expect(proofDialog(page).getByRole('button', { name: /^Use / })).toHaveText([/security key/, /recovery code/])
  await page.keyboard.press('Escape')
  await expect(page.getByRole('alert')).toContainText('Confirm that it is you')
  await expect(field(page, 'Name')).toHaveValue('Desk')

  await button(page, 'Save').click()
  await button(proofDialog(page), 'Use a security key').click()
  await expect(button(page, 'Rename Desk')).toBeVisible()
  await expect(page.getByText(`Your sign-in now meets what ${organization.name} requires`)).toBeVisible()
})
