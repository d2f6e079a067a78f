import { readFile, utimes, writeFile } from 'node:fs/promises'

import { expect, test } from './support/fixtures'
import { button, expectLive, field, openDns, previewImport } from './support/page'
import { listRecords, lookUp } from './support/stack'

test('an import is previewed with its warnings, saved, and exported again', async ({ page, zone }) => {
  await openDns(page, zone)
  await previewImport(page, 'www 300 IN A 127.0.0.9\nold 9999999 IN TXT "hello"\n')
  await expect(page.getByRole('table', { name: 'Records to import' })).toContainText('127.0.0.9')
  await expect(page.getByRole('list', { name: 'Warnings' })).toContainText(/Line 2: .*TTL/)
  expect(await listRecords(zone)).toEqual([])

  await button(page, 'Import 2 records').click()
  await expectLive(page, 'Imported 2 records')
  expect(await lookUp(`www.${zone.name}`)).toEqual(['127.0.0.9'])

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export').click()])
  expect(download.suggestedFilename()).toBe(`${zone.name}.zone`)
  expect(await readFile(await download.path(), 'utf8')).toMatch(/^www\S*\s+300\s+IN\s+A\s+127\.0\.0\.9/m)
})

test('a refused import names and quotes the line, and keeps the text @thorough', async ({ page, zone }) => {
  const text = 'www 300 IN A 127.0.0.9\nshop 300 IN A not-an-address\n'
  await openDns(page, zone)
  await previewImport(page, text)
  await expect(page.getByRole('alert')).toContainText(/line 2: .*shop 300 IN A not-an-address/)
  await expect(field(page, 'Zone file text')).toHaveValue(text)
  expect(await listRecords(zone)).toEqual([])
})

test('a file is sent as its bytes, whatever its encoding', async ({ page, zone }) => {
  const buffer = Buffer.from('\ufeffnote 300 IN TXT "plain" ; café\r\n', 'utf16le')
  await openDns(page, zone)
  await button(page, 'Import').click()
  await page.getByLabel('Zone file', { exact: true }).setInputFiles({ name: 'a.dns', mimeType: 'text/plain', buffer })
  await button(page, 'Preview').click()
  await button(page, 'Import 1 record').click()
  await expectLive(page, 'Imported 1 record')
  expect(await listRecords(zone)).toMatchObject([{ name: `note.${zone.name}`, comment: 'café' }])
})

test('a file corrected after a refusal is asked for again @thorough', async ({ page, zone }, testInfo) => {
  const path = testInfo.outputPath('records.zone')
  const picker = page.getByLabel('Zone file', { exact: true })
  await writeFile(path, 'www 300 IN A wrong\n')
  await utimes(path, 1e9, 1e9)
  await openDns(page, zone)
  await button(page, 'Import').click()
  await picker.setInputFiles(path)
  await button(page, 'Preview').click()
  await expect(page.getByRole('alert')).toContainText('line 1:')

  await writeFile(path, 'www 300 IN A 127.0.0.9\n')
  await button(page, 'Preview').click()
  await expect(page.getByRole('alert')).toContainText('Choose it again')
  await picker.setInputFiles(path)
  await button(page, 'Preview').click()
  await expect(button(page, 'Import 1 record')).toBeEnabled()
})
