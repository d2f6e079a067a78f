/** Second factors for a browser: Chromium's virtual security key, and an authenticator app. */

import { createHmac } from 'node:crypto'

import { expect, type Page } from '@playwright/test'

import { button, field } from './page'

/** Touched whenever it is asked. With a PIN it makes passkeys. */
export async function plugInKey(page: Page, { hasPin = true } = {}) {
  const devTools = await page.context().newCDPSession(page)
  await devTools.send('WebAuthn.enable')
  const pin = { hasResidentKey: hasPin, hasUserVerification: hasPin, isUserVerified: hasPin }
  const key = await devTools.send('WebAuthn.addVirtualAuthenticator', {
    options: { protocol: 'ctap2', transport: 'usb', ...pin },
  })
  return {
    unplug: () => devTools.send('WebAuthn.removeVirtualAuthenticator', key),
    /** Makes it like a copy that was taken before it was ever used. */
    async turnBack() {
      const { credentials } = await devTools.send('WebAuthn.getCredentials', key)
      await devTools.send('WebAuthn.clearCredentials', key)
      for (const credential of credentials) {
        await devTools.send('WebAuthn.addCredential', { ...key, credential: { ...credential, signCount: 0 } })
      }
    },
  }
}

/** On the security page. */
export async function addKey(page: Page, name: string) {
  await button(page, 'Add a key').click()
  await field(page, 'Name').fill(name)
  await button(page, 'Add key').click()
}

export async function saveRecoveryCodes(page: Page) {
  const dialog = page.getByRole('dialog', { name: 'Save your recovery codes' })
  const codes = (await dialog.locator('pre').innerText()).split('\n')
  await button(dialog, 'I have saved them').click()
  await expect(dialog).toBeHidden()
  return codes
}

/** RFC 6238, apart from the library that the server uses. */
export function totpCode(seed: string, stepsAhead = 0) {
  const bits = seed.replace(/./g, (letter) =>
    'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567'.indexOf(letter).toString(2).padStart(5, '0'),
  )
  const secret = Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => parseInt(byte, 2)))
  const step = Buffer.alloc(8)
  step.writeBigUInt64BE(BigInt(Math.floor(Date.now() / 30_000) + stepsAhead))
  const mac = createHmac('sha1', secret).update(step).digest()
  return String((mac.readUInt32BE(mac.readUInt8(19) & 15) & 0x7fffffff) % 1e6).padStart(6, '0')
}
