import type { Page } from '@playwright/test'

import { expect, test } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, copy, field, openDns, region } from './support/page'
import { listRecords, run, stack, unique } from './support/stack'

async function pick(page: Page, list: string, option: string) {
  await choice(page, list).fill(option)
  await page.getByRole('option', { name: option, exact: true }).click()
  await field(page, 'Name').click()
}

async function takeSecret(page: Page, label: 'token' | 'key' | 'shell command') {
  const secret = await copy(page, label)
  await button(page, 'Done').click()
  return secret
}

async function statusOf(path: string, headers: Record<string, string>, json?: object) {
  const response = await fetch(stack.api + path, { headers, method: json ? 'POST' : 'GET', body: JSON.stringify(json) })
  return response.status
}

const bearing = (token: string) => ({ Authorization: `Bearer ${token}` })

test('a new token runs a module’s curl command, until it is revoked', async ({ page, zone }) => {
  await openDns(page, zone)
  await button(region(page, 'Records'), 'API').click()
  const command = await copy(page, 'curl command: Add a record')

  const name = unique('script')
  await page.getByRole('link', { name: 'API token' }).click()
  await button(page, 'Create a token').click()
  await field(page, 'Name').fill(name)
  await pick(page, 'Permissions', 'DNS Write')
  await button(page, 'Create token').click()
  const script = `${await takeSecret(page, 'shell command')}\n${command}`
  expect(await run(script)).toContain('"success":true')
  expect(await listRecords(zone)).toHaveLength(1)

  await button(page, `Revoke ${name}`).click()
  await button(page, 'Revoke token').click()
  await expect(page.getByText(name)).toHaveCount(0)
  expect(await run(script)).toContain('Invalid API token')
})

test('an organization’s ACME token writes only challenges, and can be rolled and edited @thorough', async ({
  page,
  zone,
}) => {
  const name = unique('certbot')
  const add = (token: string, record: string) =>
    statusOf(`/zones/${zone.id}/dns_records`, bearing(token), { type: 'TXT', name: record, content: unique('proof') })
  await page.goto(`/organizations/${zone.account.id}/api-tokens`)
  await button(page, 'Create a token').click()
  await field(page, 'Name').fill(name)
  await button(page, 'ACME challenges').click()
  await pick(page, 'Applies to', zone.name)
  await button(page, 'Create token').click()
  const first = await takeSecret(page, 'token')
  expect([await add(first, '_acme-challenge'), await add(first, 'www')]).toEqual([200, 403])
  const row = page.getByRole('listitem').filter({ hasText: name })
  await expect(row).toContainText(`DNS Write · ${zone.name}`)
  await expect(row).toContainText('Only TXT at _acme-challenge.*')

  await button(page, `Roll ${name}`).click()
  await button(page, 'Roll token').click()
  const second = await takeSecret(page, 'token')
  expect(await add(first, '_acme-challenge')).toBe(403)

  await button(page, `Edit ${name}`).click()
  await field(page, 'Never from addresses').fill('nowhere')
  // Its use while the form is open is no reason to refuse the edit as stale.
  expect(await add(second, '_acme-challenge')).toBe(200)
  await button(page, 'Save token').click()
  await expect(field(page, 'Never from addresses')).toHaveAccessibleDescription(/not an address range/)
  await field(page, 'Never from addresses').fill('127.0.0.0/8')
  await button(page, 'Save token').click()
  await expect(row).toContainText('Never from 127.0.0.0/8')
  expect(await add(second, '_acme-challenge')).toBe(403)
})

test('a user’s key works until it is revoked @thorough', async ({ page }) => {
  await page.goto('/api-tokens')
  await button(page, 'Create a key').click()
  await button(page, 'Create key').click()
  const headers = { 'X-Auth-Email': stack.email, 'X-Auth-Key': await takeSecret(page, 'key') }
  expect(await statusOf('/user', headers)).toBe(200)
  await button(page, 'Revoke your API key').click()
  await button(page, 'Revoke key').click()
  await expect(button(page, 'Create a key')).toBeVisible()
  expect(await statusOf('/user', headers)).toBe(403)
})

for (const [look, options] of looks()) {
  test.describe(look, () => {
    test.use(options)

    test('an organization’s tokens are accessible and fit the screen', async ({ page, zone }) => {
      await page.goto(`/organizations/${zone.account.id}/api-tokens`)
      await button(page, 'Create a token').click()
      await button(page, 'ACME challenges').click()
      await inspect(page, look, 'token-template')
      await button(page, 'Create token').click()
      await expect(button(page, 'Done')).toBeVisible()
      await inspect(page, look, 'token-secret')
      await button(page, 'Done').click()
      await inspect(page, look, 'organization-tokens')
    })
  })
}
