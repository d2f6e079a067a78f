import { expect, test } from './support/fixtures'
import { button, expectLive, field, heading, link, openDns, recordRow, region } from './support/page'
import { addRecords, createZone, lookUp, unique } from './support/stack'

test('sites are searched and paged on the server @thorough', async ({ page }) => {
  const prefix = unique('many')
  for (let index = 10; index < 31; index++) await createZone(`${prefix}-${index}.test`)
  await page.goto('/')
  await page.getByRole('searchbox', { name: 'Search sites' }).fill(prefix)
  await expect(page.getByText('1–20 of 21 sites')).toBeVisible()
  await button(page, 'Page 2').click()
  await link(page, `${prefix}-30.test`).click()
  await expect(page).toHaveTitle(`Overview · ${prefix}-30.test · Selvedge`)
  await page.goBack()
  await expect(page.getByText('21–21 of 21 sites')).toBeVisible()
})

test('the switcher opens the same app for another site, with nothing carried over @thorough', async ({
  page,
  zone,
}) => {
  const other = await createZone(`${unique('other')}.test`)
  await openDns(page, zone)
  await button(page, 'Add record').click()
  await button(page, `Switch site: ${zone.name}`).click()
  await page.getByLabel('Find a site').fill(other.name)
  await page.getByRole('option', { name: other.name }).click()
  await expect(page).toHaveURL(`/zones/${other.id}/dns`)
  await expect(page.getByRole('form', { name: 'New record' })).toBeHidden()
})

test('internationalised names show with their ASCII form @thorough', async ({ page }) => {
  const zone = await createZone(`straße.${unique('idn')}.test`)
  await addRecords(zone, { type: 'TXT', name: '_dmarc.bücher', content: 'v=DMARC1' })
  await openDns(page, zone)
  await expect(page.getByRole('main')).toContainText(`${zone.name} (${zone.ascii_name})`)
  await expect(recordRow(page, 'v=DMARC1')).toContainText('_dmarc.bücher (_dmarc.xn--bcher-kva)')
})

test('a site is paused, resumed and deleted', async ({ page, zone }) => {
  const name = `www.${zone.name}`
  await addRecords(zone, { type: 'A', name, content: '127.0.0.9', proxied: true })
  await page.goto(`/zones/${zone.id}`)
  await button(page, 'Pause').click()
  await button(page, 'Pause site').click()
  await expectLive(page, 'Paused')
  expect(await lookUp(name)).toEqual(['127.0.0.9'])
  await button(page, 'Resume').click()
  await expectLive(page, 'Resumed')
  expect(await lookUp(name)).toEqual(['127.0.0.1'])

  await button(region(page, 'Delete this site'), 'Delete').click()
  await expect(button(page, 'Delete site')).toBeDisabled()
  await field(page, `Type ${zone.name} to confirm`).fill(zone.name)
  await button(page, 'Delete site').click()
  await expectLive(page, `Deleted ${zone.name}`)
  await expect(lookUp(name)).rejects.toThrow('EREFUSED')
  await expect(heading(page, 'Sites')).toBeVisible()
  await page.goBack()
  await expect(heading(page, 'Page not found')).toBeVisible()
})
