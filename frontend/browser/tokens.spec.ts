import { execSync } from 'node:child_process'

import { expect, test } from './support/fixtures'
import { button, field, openDns, region } from './support/page'
import { listRecords, unique } from './support/stack'

test('a new token runs a module’s curl command, until it is revoked', async ({ page, zone }) => {
  await openDns(page, zone)
  await button(region(page, 'Records'), 'API').click()
  const command = await page.getByRole('group', { name: 'curl command: Add a record' }).innerText()

  const name = unique('script')
  await page.getByRole('link', { name: 'API token' }).click()
  await button(page, 'Create a token').click()
  await field(page, 'Name').fill(name)
  await page.getByRole('checkbox', { name: 'DNS Write' }).check()
  await button(page, 'Create token').click()
  const setUp = await page.getByRole('group', { name: 'shell command' }).innerText()
  await button(page, 'Done').click()
  const run = () => execSync(`${setUp}\n${command}`, { encoding: 'utf8', stdio: 'pipe' })
  expect(run()).toContain('"success":true')
  expect(await listRecords(zone)).toHaveLength(1)

  await button(page, `Revoke ${name}`).click()
  await button(page, 'Revoke token').click()
  await expect(page.getByText(name)).toHaveCount(0)
  expect(run()).toContain('Invalid API token')
})
