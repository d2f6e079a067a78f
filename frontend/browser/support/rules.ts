/** The firewall's lists of rules, and their editor. */

import type { Locator, Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Zone } from '@/api/types'
import type { Phase } from '@/features/firewall/phases'

import { button, choice, expectLive, field } from './page'
import { api } from './stack'

export const openRules = (page: Page, zone: Zone, tab: string) => page.goto(`/zones/${zone.id}/firewall/${tab}`)

export const ruleRows = (page: Page, list = 'Custom rules') =>
  page.getByRole('list', { name: list }).getByRole('listitem')

export const condition = (scope: Page | Locator, place: number) =>
  scope.getByRole('group', { name: `Condition ${place}`, exact: true })

export async function setCondition(row: Locator, name: string, operator: string, value: string) {
  await choice(row, 'Field').selectOption({ label: name })
  await choice(row, 'Operator').selectOption(operator)
  await field(row, 'Value').fill(value)
}

export async function saveRule(page: Page, summary: string) {
  await button(page, 'Save').click()
  await expectLive(page, summary)
}

export async function chooseFromMenu(page: Page, rule: string, item: string) {
  await button(page, `Actions for ${rule}`).click()
  await page.getByRole('menuitem', { name: item }).click()
}

export async function storedRules(zone: Zone, phase: Phase) {
  const params = { path: { zone_id: zone.id, phase } }
  return (await result(api.GET('/zones/{zone_id}/rulesets/phases/{phase}/entrypoint', { params }))).rules
}
