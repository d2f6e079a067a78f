import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, fill, link } from './support/page'
import { chooseFromMenu, ruleRows, saveRule } from './support/rules'
import { ask, test } from './support/visitors'

const where = async (host: string, path: string) => (await ask(host, path)).headers.location

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use(options)

    test('a list of redirects is imported, put to use and edited, and the edge obeys @thorough', async ({
      page,
      zone,
      host,
    }) => {
      const name = `moves_${zone.id.slice(0, 8)}`
      await page.goto(`/zones/${zone.id}/rules`)
      await link(page, 'Bulk redirects').click()
      await button(page, 'Create a list').click()
      await field(page, 'Name').fill(name)
      await button(page, 'Create').click()
      await button(page, 'Import').click()
      await field(page, 'Items').fill(`From;To\n${host}/old;https://new.test/\n${host}/a?b;https://new.test/`)
      await button(page, 'Add').click()
      await expect(page.getByRole('dialog')).toContainText('Line 3: A source has no query')
      await field(page, 'Items').fill(`${host}/old,https://new.test/,302`)
      await button(page, 'Add').click()
      await expectLive(page, `Saved 1 item in ${name}`)

      await button(page, `Edit ${host}/old`).click()
      await page.getByRole('checkbox', { name: 'Also for the paths below it' }).check()
      await page.getByRole('checkbox', { name: 'Add the rest of the path' }).check()
      await inspect(page, look, 'listed-redirect')
      await saveRule(page, `Saved the redirect of ${host}/old`)
      await inspect(page, look, 'redirect-list')

      await link(page, 'All lists').click()
      await link(page, 'Add rule').click()
      await field(page, 'Name').fill(name)
      await choice(page, 'Look the address up in').selectOption(name)
      await saveRule(page, `Added “${name}”`)
      await inspect(page, look, 'bulk-redirects')
      expect(await where(host, '/old/a')).toBe('https://new.test/a')

      await chooseFromMenu(page, name, 'Delete')
      await page
        .getByRole('dialog')
        .getByRole('button', { name: /^Delete/ })
        .click()
      await expectLive(page, `Deleted “${name}”`)
    })
  })
}

for (const [look, options] of looks()) {
  test.describe(look, () => {
    test.use(options)

    test('a page rule, a rewrite and a request header rule are written', async ({ page, zone, host }) => {
      await page.goto(`/zones/${zone.id}/rules/page-rules`)
      await button(page, 'Add page rule').click()
      await fill(page, { 'If the address matches': `${host}/help/*`, 'Forward to': 'https://help.test/$2' })
      await button(page, 'Save').click()
      await expect(field(page, 'Forward to')).toHaveAccessibleDescription(/no star for \$2/)
      await inspect(page, look, 'page-rule-editor')
      await field(page, 'Forward to').fill('https://help.test/$1')
      await saveRule(page, 'Added the page rule')
      await inspect(page, look, 'page-rules')
      expect(await where(host, '/help/a')).toBe('https://help.test/a')

      await link(page, 'URL rewrites').click()
      await link(page, 'Serve a folder from another').click()
      await choice(page, 'Query').selectOption('Remove')
      await inspect(page, look, 'rewrite-editor')
      await saveRule(page, 'Added “Serve a folder from another”')
      await expect(ruleRows(page, 'URL rewrites')).toContainText('Removes the query')

      await link(page, 'Request headers').click()
      await link(page, 'Send X-Real-IP').click()
      await saveRule(page, 'Added “Send X-Real-IP”')
      await expect(ruleRows(page, 'Request headers')).toContainText('Sets X-Real-IP.')
    })
  })
}
