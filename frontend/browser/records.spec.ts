import { expect, test } from './support/fixtures'
import { button, choice, draftRecord, expectLive, field, heading, openDns, receipt, recordRow } from './support/page'
import { addRecords, api, listRecords, lookUp, stack } from './support/stack'

const www = { type: 'A', name: 'www', content: '127.0.0.9' }

test('a record is edited in place, then deleted', async ({ page, zone }) => {
  await addRecords(zone, www)
  await openDns(page, zone)
  await button(page, 'Edit A record www').click()
  await field(page, 'IPv4 address').fill('127.0.0.10')
  await choice(page, 'TTL').selectOption('1 hr')
  await field(page, 'Comment').fill('The new server')
  await page.getByLabel('Tags').first().fill('team:web')
  await button(page, 'Save').click()
  await expectLive(page, 'Saved A record www')
  expect(await lookUp(`www.${zone.name}`)).toEqual(['127.0.0.10'])
  await expect(recordRow(page, 'www')).toContainText(/127\.0\.0\.10.*The new server.*team:web.*1 hr/)

  await button(page, 'Edit A record www').click()
  await button(page, 'Delete').click()
  await button(page, 'Delete record').click()
  await expectLive(page, 'Deleted A record www')
  await expect(lookUp(`www.${zone.name}`)).rejects.toThrow('ENOTFOUND')
  await expect(heading(page, 'No records yet')).toBeVisible()
})

test('an edit never overwrites a change made meanwhile', async ({ page, zone }) => {
  const [record] = await addRecords(zone, www)
  await openDns(page, zone)
  await button(page, 'Edit A record www').click()
  await field(page, 'Comment').fill('Mine')
  await api.PATCH('/zones/{zone_id}/dns_records/{record_id}', {
    params: { path: { zone_id: zone.id, record_id: record?.id ?? '' } },
    body: { content: '127.0.0.77' },
  })
  await button(page, 'Save').click()
  await button(page, 'Load the latest version').click()
  await expect(field(page, 'IPv4 address')).toHaveValue('127.0.0.77')
  expect(await listRecords(zone)).toMatchObject([{ content: '127.0.0.77', comment: null }])
})

test('the proxy switch hides and shows the origin @thorough', async ({ page, zone }) => {
  await addRecords(zone, www)
  await openDns(page, zone)
  const proxy = page.getByRole('switch', { name: 'Proxy A record www' })
  await proxy.click()
  await expectLive(page, 'is now proxied')
  expect(await lookUp(`www.${zone.name}`)).toEqual(['127.0.0.1'])
  await expect(proxy).toHaveAttribute('aria-busy', 'false')
  await proxy.click()
  await expectLive(page, 'is now DNS only')
  expect(await lookUp(`www.${zone.name}`)).toEqual(['127.0.0.9'])
})

test('the receipt names an edge that lags, and follows it until it catches up', async ({ page, zone }) => {
  const [lagging, ...others] = stack.edges
  await openDns(page, zone)
  await draftRecord(page, 'TXT', { Name: '@', Text: 'hello' })
  process.kill(-lagging.pid, 'SIGSTOP')
  try {
    await button(page, 'Save').click()
    await expect(receipt(page)).toContainText(`Live on ${others.length} of ${stack.edges.length} edges`)
    await expect(receipt(page)).toContainText(lagging.name)
  } finally {
    process.kill(-lagging.pid, 'SIGCONT')
  }
  await expectLive(page, 'Added TXT record')
})

test('a refusal shows beside the field at fault, and keeps what was typed @thorough', async ({ page, zone }) => {
  await openDns(page, zone)
  await draftRecord(page, 'SRV', { Name: '_sip._tcp', Port: '70000', Target: 'sip.example.net' })
  await button(page, 'Save').click()
  await expect(field(page, 'Port')).toHaveAccessibleDescription(/65,?535/)
  await expect(field(page, 'Port')).toBeFocused()
  await expect(field(page, 'Target')).toHaveValue('sip.example.net')
})

test('a warning from the API comes with the receipt @thorough', async ({ page, zone }) => {
  await addRecords(zone, { ...www, name: '*' })
  await openDns(page, zone)
  await draftRecord(page, 'TXT', { Name: '_acme-challenge.shop', Text: 'token' })
  await button(page, 'Save').click()
  await expect(receipt(page).getByRole('status')).toContainText(/wildcard|\*/)
})

test('search, type and page are kept in the address @thorough', async ({ page, zone }) => {
  const hosts = Array.from({ length: 60 }, (_, index) => ({ ...www, name: `host-${100 + index}` }))
  await addRecords(zone, ...hosts, { type: 'TXT', name: 'host-159', content: 'last' })
  await openDns(page, zone)
  await button(page, 'Page 2').click()
  await page.reload()
  await expect(page.getByText('51–61 of 61 records')).toBeVisible()

  await page.getByRole('searchbox', { name: 'Search records' }).fill('host-159')
  await expect(page.getByText('2 records', { exact: true })).toBeVisible()
  await choice(page, 'Filter by type').selectOption('TXT')
  await expect(page).toHaveURL(/dns\?search=host-159&type=TXT$/)
  await expect(page.getByText('1 record', { exact: true })).toBeVisible()

  await choice(page, 'Filter by type').selectOption('MX')
  await button(page, 'Show all records').click()
  await expect(page.getByRole('searchbox')).toHaveValue('')
  await page.goto(`/zones/${zone.id}/dns?page=9`)
  await expect(page.getByText('51–61 of 61 records')).toBeVisible()
})

test('markup in a record stays text', async ({ page, zone }) => {
  const markup = '<img src=x alt=planted><b>bold</b>'
  await addRecords(zone, { type: 'TXT', name: 'page', content: markup, comment: markup, tags: ['a:<i>b</i>'] })
  await openDns(page, zone)
  await expect(recordRow(page, 'page')).toContainText(`${markup}${markup}a:<i>b</i>`)
  await expect(page.getByRole('img', { name: 'planted' })).toHaveCount(0)
})

test('a lost connection is reported, and nothing typed is lost @thorough', async ({ page, zone }) => {
  await addRecords(zone, www)
  await openDns(page, zone)
  const form = await draftRecord(page, 'TXT', { Name: 'note', Text: 'hello' })
  await expect(recordRow(page, 'www')).toBeVisible()
  await page.route('**/client/v4/**', (route) => route.abort())
  await button(form, 'Save').click()
  await expect(form.getByRole('alert')).toContainText('did not answer')
  await choice(page, 'Filter by type').selectOption('A')
  await expect(page.getByText('Could not load records')).toBeVisible()

  await page.unrouteAll()
  await button(page, 'Try again').click()
  await expect(recordRow(page, 'www')).toBeVisible()
  await button(form, 'Save').click()
  await expectLive(page, 'Added TXT record note')
})
