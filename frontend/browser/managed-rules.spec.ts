import { SCORE_RULE } from '@/features/firewall/managed/tuning'
import { MANAGED } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { button, choice, expectLive, field, link, region } from './support/page'
import { condition, openRules, ruleRows, saveRule, storedRules } from './support/rules'
import { fateOf, test } from './support/visitors'

// Rule 930120 alone objects to this, with 5 points.
const FILE = '.htpasswd'

test('the OWASP rules log first, then block, and are tuned and given an exception @thorough', async ({
  page,
  zone,
  host,
}) => {
  const owasp = region(page, 'OWASP Core Ruleset')
  await openRules(page, zone, 'managed-rules')
  await expect(owasp).toContainText(/\d+ rules of this release could not be compiled/)
  await button(owasp, 'Start logging').click()
  await expectLive(page, 'now logs what it would block')
  expect(await fateOf(host, `/notes?note=${FILE}`)).toBe('served')
  await expect(owasp.getByRole('list', { name: 'What it would have blocked' })).toContainText('930120')

  await button(owasp, 'Start blocking').click()
  await button(page.getByRole('dialog'), 'Start blocking').click()
  await expectLive(page, 'now blocks')
  expect(await fateOf(host, `/notes?note=${FILE}`)).toBe('blocked')

  await link(page, 'Add exception').click()
  await field(condition(page, 1), 'Value').fill('/notes')
  await button(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('This skips nothing')
  await page.getByRole('combobox', { name: 'Rules of the OWASP Core Ruleset' }).fill('930120')
  await page.getByRole('option', { name: '930120' }).click()
  await page.keyboard.press('Escape')
  await page.getByLabel('Only for these fields').first().fill('ARGS:note')
  await page.keyboard.press('Enter')
  await saveRule(page, 'Added the exception')
  await expect(ruleRows(page, 'Exceptions and order').first()).toContainText('Skips 1 managed rule for ARGS:note.')
  expect(await fateOf(host, `/notes?note=${FILE}`)).toBe('served')
  expect(await fateOf(host, `/notes?title=${FILE}`)).toBe('blocked')
  expect(await fateOf(host, `/other?note=${FILE}`)).toBe('blocked')

  await link(owasp, 'Configure').click()
  await choice(page, 'Paranoia level').selectOption('2')
  await page.getByRole('spinbutton', { name: 'Score threshold' }).fill('4')
  await page.getByRole('switch', { name: 'WordPress' }).press('Space')
  await page.getByRole('searchbox', { name: 'Search the set' }).fill('930120')
  await page.keyboard.press('Enter')
  await page.getByRole('switch', { name: 'Enable rule 930120' }).press('Space')
  await saveRule(page, 'Saved “OWASP Core Ruleset”')
  expect(await fateOf(host, `/other?note=${FILE}`)).toBe('served')
  expect((await storedRules(zone, MANAGED))[1]?.action_parameters).toMatchObject({
    profiles: ['wordpress'],
    overrides: {
      categories: [{ category: 'paranoia-level-2', enabled: true }],
      rules: [{ id: SCORE_RULE, score_threshold: 4 }, { enabled: false }],
    },
  })
  await choice(page, 'Work budget verdict').selectOption('Challenge')
  await expectLive(page, 'Set Work budget verdict to challenge')
})
