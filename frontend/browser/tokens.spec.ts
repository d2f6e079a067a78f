import { expect, test } from './support/fixtures'
import { button, copy, field, openDns, region } from './support/page'
import { listRecords, run, unique } from './support/stack'

test('a new token runs a module’s curl command, until it is revoked', async ({ page, zone }) => {
  await openDns(page, zone)
  await button(region(page, 'Records'), 'API').click()
  const command = await copy(page, 'curl command: Add a record')

  const name = unique('script')
  await page.getByRole('link', { name: 'API token' }).click()
  await button(page, 'Create a token').click()
  await field(page, 'Name').fill(name)
  await page.getByRole('checkbox', { name: 'DNS Write' }).check()
  await button(page, 'Create token').click()
  const setUp = await copy(page, 'shell command')
  await button(page, 'Done').click()
  const script = `${setUp}\n${command}`
  expect(await run(script)).toContain('"success":true')
  expect(await listRecords(zone)).toHaveLength(1)

  await button(page, `Revoke ${name}`).click()
  await button(page, 'Revoke token').click()
  await expect(page.getByText(name)).toHaveCount(0)
  expect(await run(script)).toContain('Invalid API token')
})
