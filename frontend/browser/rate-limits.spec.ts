import { RATE_LIMITS } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { button, choice, field, link } from './support/page'
import { condition, openRules, ruleRows, saveRule, storedRules } from './support/rules'
import { fateOf, test } from './support/visitors'

test('a rate limit counts by what was chosen, and only the requests that were chosen @thorough', async ({
  page,
  zone,
  host,
}) => {
  await openRules(page, zone, 'rate-limits')
  await link(page, 'Share the API fairly').click()
  await page.getByRole('spinbutton', { name: 'Requests' }).fill('2')
  await page.getByRole('spinbutton', { name: 'Period in seconds' }).fill('3600')
  await field(page, 'Name of characteristic 1').fill('X-Key')
  await page.getByRole('checkbox', { name: 'Choose which requests are counted' }).check()
  const counted = condition(page.getByRole('group', { name: 'Counting expression', exact: true }), 1)
  await choice(counted, 'Field').selectOption({ label: 'Path' })
  await field(counted, 'Value').fill('/api/costly')
  await button(page, 'Add a characteristic').click()
  await saveRule(page, 'Added “Share the API fairly”')
  await expect(ruleRows(page, 'Rate limits')).toContainText(
    'Over 2 requests in 1 hour, for each header x-key and address.',
  )

  const fates = []
  for (const call of ['a cheap', 'a cheap', 'a costly', 'a costly', 'a costly', 'b costly']) {
    const [key, path = ''] = call.split(' ')
    fates.push(await fateOf(host, `/api/${path}`, { headers: { 'x-key': key } }))
  }
  expect(fates).toEqual(['served', 'served', 'served', 'served', 429, 'served'])

  const [before] = await storedRules(zone, RATE_LIMITS)
  await link(page, 'Share the API fairly').click()
  await page.getByRole('radio', { name: 'Log' }).check()
  await saveRule(page, 'Saved “Share the API fairly”')
  expect(await storedRules(zone, RATE_LIMITS)).toMatchObject([{ action: 'log', ratelimit: before?.ratelimit }])
})
