import type { Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Zone } from '@/api/types'

import { expect } from './support/fixtures'
import { button, choice, copy, expectLive, field, fill, link, region } from './support/page'
import { api, run } from './support/stack'
import { downloaded, saveIdentity, selfSigned, signingRequest, test, visitSecurely } from './support/tls'

const toggle = (page: Page, name: string) => page.getByRole('switch', { name, exact: true })
const flip = (page: Page, name: string) => toggle(page, name).press('Space')
const inDialog = (page: Page, name: string) => button(page.getByRole('dialog'), name)

const setFullMode = ({ id }: Zone) =>
  result(api.PATCH('/zones/{zone_id}/settings/ssl', { params: { path: { zone_id: id } }, body: { value: 'full' } }))

test.beforeEach(({ site }) => expect(() => visitSecurely(site.host)).toPass({ timeout: 30_000, intervals: [100, 250] }))

test('an owner goes from a redirect loop to strict, with a key that never leaves the browser', async ({
  page,
  zone,
  site: { host, origin },
}) => {
  const sent: string[] = []
  page.on('request', (request) => sent.push(`${request.url()} ${request.postData() ?? ''}`))
  await page.goto(`/zones/${zone.id}/ssl-tls`)
  const mode = region(page, 'Encryption mode')
  await expect(mode.getByRole('alert')).toContainText('Flexible makes a redirect loop')
  await expect(page.getByRole('radio', { name: 'Full Recommended' })).toBeVisible()
  await page.getByRole('radio', { name: 'Full (strict)' }).check()
  await expect(mode).toContainText(`Full (strict) does not work for ${host}`)
  await expect(mode.getByRole('img')).toHaveAccessibleName(/Edge to origin: HTTPS, verified/)
  await button(page, 'Save mode').click()
  await expectLive(page, 'Full (strict)')
  expect((await visitSecurely(host)).status).toBe(526)

  await link(page, 'Origin server').click()
  await button(page, 'Create a certificate').click()
  expect(sent.join()).not.toContain('signingRequest')
  await inDialog(page, 'Create').click()
  await expectLive(page, 'Issued a certificate')
  const identity = await saveIdentity(page)
  expect(sent.join()).toContain('signingRequest')
  expect(sent.join()).not.toContain(identity.key.split('\n')[2])
  origin.setSecureContext(identity)
  expect((await visitSecurely(host)).body).toBe('Hello, stranger')

  await flip(page, 'Authenticated origin pulls')
  await expectLive(page, 'Switched Authenticated origin pulls on')
  await button(page, 'Root certificate of the origin pull CA').click()
  origin.setSecureContext({ ...identity, ca: await downloaded(page, 'Root certificate') })
  await inDialog(page, 'Close').click()
  expect((await visitSecurely(host)).body).toBe('Hello, edge')

  const own = selfSigned('pulls.example.net')
  origin.setSecureContext({ ...identity, ca: own.cert })
  await button(region(page, 'Origin pulls by host'), 'Upload a certificate').click()
  await fill(page, { Certificate: own.cert, 'Private key': own.key })
  await inDialog(page, 'Upload').click()
  await button(page, 'Add a host').click()
  await field(page, 'Hostname').fill(host)
  await expect(choice(page, 'Certificate')).toHaveValue(/./)
  await inDialog(page, 'Save').click()
  await expectLive(page, `Saved origin pulls for ${host}`)
  expect((await visitSecurely(host)).body).toBe('Hello, edge')

  await page.getByRole('button', { name: /^Revoke the certificate/ }).click()
  await inDialog(page, 'Revoke').click()
  await expectLive(page, 'Revoked')
  expect((await visitSecurely(host)).status).toBe(526)
})

test('custom certificates are refused with the cause, uploaded, preferred, replaced and deleted @thorough', async ({
  page,
  zone,
  site: { host },
}) => {
  const [exact, wild, renewed] = [selfSigned(host), selfSigned(`*.${zone.name}`), selfSigned(host)]
  const isServed = (ca: string) => visitSecurely(host, { ca }).then(Boolean, () => false)
  await page.goto(`/zones/${zone.id}/ssl-tls/edge-certificates`)
  await button(page, 'Upload a certificate').click()
  await fill(page, { Certificate: exact.cert, 'Private key': wild.key })
  await inDialog(page, 'Upload').click()
  await expect(field(page, 'Private key')).toHaveAccessibleDescription(/does not match/)
  await expect(field(page, 'Private key')).toBeFocused()
  const foreign = selfSigned('www.example.net')
  await fill(page, { Certificate: foreign.cert, 'Private key': foreign.key })
  await inDialog(page, 'Upload').click()
  await expect(field(page, 'Certificate')).toHaveAccessibleDescription(/outside the zone/)

  const buffer = Buffer.from(`\ufeff${exact.key}${exact.cert}`.replaceAll('\n', '\r\n'), 'utf16le')
  await page.getByLabel('Certificate file').setInputFiles({ name: 'both.pem', mimeType: 'text/plain', buffer })
  await expect(field(page, 'Private key')).toHaveValue(exact.key)
  await inDialog(page, 'Upload').click()
  await expectLive(page, `Uploaded a certificate for ${host}`)
  expect(await isServed(exact.cert)).toBe(true)

  await button(page, `Replace the certificate for ${host}`).click()
  await fill(page, { Certificate: renewed.cert, 'Private key': renewed.key })
  await inDialog(page, 'Replace').click()
  await expectLive(page, 'Replaced')
  expect(await isServed(renewed.cert)).toBe(true)

  await button(page, 'Upload a certificate').click()
  await fill(page, { Certificate: wild.cert, 'Private key': wild.key })
  await inDialog(page, 'Upload').click()
  for (const [name, { cert }] of [[host, renewed] as const, [`*.${zone.name}`, wild] as const]) {
    await button(page, `Prefer the certificate for ${name}`).click()
    await expectLive(page, `Put the certificate for ${name} first`)
    expect(await isServed(cert)).toBe(true)
  }

  await button(page, `Delete the certificate for *.${zone.name}`).click()
  await inDialog(page, 'Delete').click()
  await expectLive(page, 'Deleted')
  expect(await isServed(renewed.cert)).toBe(true)
})

test('each setting and pack is on the edge when the page says so @thorough', async ({ page, zone, site: { host } }) => {
  await setFullMode(zone)
  const tls12 = { maxVersion: 'TLSv1.2' } as const
  await page.goto(`/zones/${zone.id}`)
  expect(await run(await copy(page, 'curl command for HTTPS'))).toContain('HTTP/2 200')
  await link(page, 'SSL/TLS').click()
  await link(page, 'Edge certificates').click()

  await button(page, 'Change HSTS').click()
  await flip(page, 'Send the HSTS header')
  await choice(page, 'Max age').selectOption('1 day')
  await inDialog(page, 'Save').click()
  await expect(page.getByRole('checkbox', { name: 'I understand' })).toBeFocused()
  await page.keyboard.press('Space')
  await inDialog(page, 'Save').click()
  await expectLive(page, 'Saved HSTS')
  expect((await visitSecurely(host)).headers['strict-transport-security']).toBe('max-age=86400')

  const aes128 = { ...tls12, ciphers: 'ECDHE-ECDSA-AES128-GCM-SHA256' }
  await visitSecurely(host, aes128)
  await button(page, 'Change Cipher suites').click()
  await page.getByRole('checkbox', { name: aes128.ciphers }).uncheck()
  await inDialog(page, 'Save').click()
  await expectLive(page, 'Saved Cipher suites')
  await expect(visitSecurely(host, aes128)).rejects.toThrow('handshake failure')

  await choice(page, 'Minimum TLS version').selectOption('TLS 1.3')
  await expectLive(page, 'Set Minimum TLS version to 1.3')
  await expect(visitSecurely(host, tls12)).rejects.toThrow('protocol version')
  await flip(page, 'TLS 1.3')
  await expect(page.getByRole('alert')).toContainText('no visitor could connect')
  await expect(toggle(page, 'TLS 1.3')).toBeChecked()

  await flip(page, 'Universal SSL')
  await inDialog(page, 'Switch off').click()
  await expectLive(page, 'Switched Universal SSL off')
  const packs = region(page, 'Managed certificates')
  await expect(packs).toContainText('Universal SSL is off')
  await expect(visitSecurely(host)).rejects.toThrow()
  await button(page, 'Order a pack').click()
  await field(page, 'Hostnames').fill(host)
  await inDialog(page, 'Order').click()
  await expect(packs.getByRole('listitem')).toContainText('Active')
  expect((await visitSecurely(host)).status).toBe(200)
})

test('a device gets in with its client certificate, until that is revoked @thorough', async ({
  page,
  zone,
  site: { host },
}) => {
  await setFullMode(zone)
  await page.goto(`/zones/${zone.id}/ssl-tls/client-certificates`)
  await button(page, 'Create a certificate').click()
  await page.getByRole('radio', { name: 'Make an RSA key' }).check()
  await field(page, 'Name').fill('Küche 1')
  await inDialog(page, 'Create').click()
  const device = await saveIdentity(page)

  const { key, csr } = signingRequest('till')
  await button(page, 'Create a certificate').click()
  await page.getByRole('radio', { name: 'Use my own key' }).check()
  await field(page, 'Signing request').fill(csr.slice(0, 100))
  await inDialog(page, 'Create').click()
  await expect(field(page, 'Signing request')).toHaveAccessibleDescription(/no END line/)
  await field(page, 'Signing request').fill(csr)
  await inDialog(page, 'Create').click()
  const till = { key, cert: await downloaded(page, 'Certificate') }
  await inDialog(page, 'Done').click()
  const statusFor = async (identity = {}) => (await visitSecurely(host, identity)).status

  await button(page, 'Change the hosts that ask for a certificate').click()
  await field(page, 'Hostnames').fill(host)
  await inDialog(page, 'Save').click()
  await expectLive(page, 'Saved the hosts')
  expect([await statusFor(device), await statusFor()]).toEqual([200, 403])

  await button(page, 'Revoke the certificate of Küche 1').click()
  await inDialog(page, 'Revoke').click()
  await expectLive(page, 'Revoked')
  expect([await statusFor(device), await statusFor(till)]).toEqual([403, 200])
  await button(page, 'Restore the certificate of Küche 1').click()
  await expectLive(page, 'Restored')
  expect(await statusFor(device)).toBe(200)
})

test('the hosts that ask for a certificate are never saved over another’s edit @thorough', async ({ page, zone }) => {
  await page.goto(`/zones/${zone.id}/ssl-tls/client-certificates`)
  await button(page, 'Change the hosts that ask for a certificate').click()
  const route = '/zones/{zone_id}/certificate_authorities/hostname_associations'
  const params = { path: { zone_id: zone.id } }
  const hostnames = [`api.${zone.name}`]
  await result(api.PUT(route, { params, body: { hostnames } }))
  await field(page, 'Hostnames').fill(`till.${zone.name}`)
  await inDialog(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('changed')
  expect(await result(api.GET(route, { params }))).toMatchObject({ hostnames })
})
