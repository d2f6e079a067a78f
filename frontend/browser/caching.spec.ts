import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, link, region } from './support/page'
import { ruleRows, saveRule } from './support/rules'
import { ask, test } from './support/visitors'

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use(options)

    test('a rule caches a page, a purge removes it, and development mode bypasses it', async ({ page, zone, host }) => {
      const status = async (path: string) => (await ask(host, path)).resume().headers['cf-cache-status']
      await page.goto(`/zones/${zone.id}/caching/rules`)
      await link(page, 'Keep versioned files for long').click()
      await choice(page, 'Query string in the key').selectOption('All but these')
      await field(page, 'Parameters').fill('utm_source, gclid')
      await field(page, 'Headers in the key').fill('Host')
      await button(page, 'Save').click()
      await expect(field(page, 'Headers in the key')).toHaveAccessibleDescription(/the host is in every key/)
      await inspect(page, look, 'cache-rule-editor')
      await field(page, 'Headers in the key').clear()
      await saveRule(page, 'Added “Keep versioned files for long”')
      await expect(ruleRows(page, 'Cache rules')).toContainText('Caches. Edges keep it for 30 days.')
      expect(await status('/assets/a')).toBe('MISS')
      await expect.poll(() => status('/assets/a?gclid=1')).toBe('HIT')

      await link(page, 'Configuration').click()
      await button(page, 'Custom purge').click()
      await choice(page, 'Purge by').selectOption('Prefix')
      await field(page, 'Prefixes').fill('elsewhere.test/assets/')
      await button(page, 'Purge').click()
      await expect(field(page, 'Prefixes')).toHaveAccessibleDescription(/is not a host in the zone/)
      await field(page, 'Prefixes').fill(`${host}/assets/\n`)
      await button(page, 'Purge').click()
      await expectLive(page, `Purged ${host}/assets/`)
      expect(await status('/assets/a')).toBe('MISS')

      await page.getByRole('switch', { name: 'Development mode' }).press('Space')
      await expectLive(page, 'Switched Development mode on')
      await expect(region(page, 'Development mode')).toContainText('goes to your server until')
      await inspect(page, look, 'caching')
      expect(await status('/assets/a')).not.toBe('HIT')
    })
  })
}
