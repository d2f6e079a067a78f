import type { Page } from '@playwright/test'

import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { addKey, plugInKey, saveRecoveryCodes } from './support/keys'
import { button, draftRecord } from './support/page'
import { newTeam, row, test, toast } from './support/team'

/** No walk comes by these states. */
async function lookAt(page: Page, name: string) {
  const usual = page.viewportSize()
  for (const [look, { viewport, colorScheme }] of looks()) {
    if (viewport) await page.setViewportSize(viewport)
    await page.emulateMedia({ colorScheme })
    await inspect(page, look, name)
  }
  if (usual) await page.setViewportSize(usual)
}

async function enrolKey(page: Page) {
  await plugInKey(page)
  await page.goto('/profile/security')
  await addKey(page, 'Keyring')
  await saveRecoveryCodes(page)
}

async function choose(page: Page, label: string, ...names: string[]) {
  await page.getByRole('dialog').getByLabel(label).first().focus()
  for (const name of names) {
    await page.keyboard.type(name)
    await page.getByRole('option', { name }).click()
  }
  await page.keyboard.press('Tab')
}

async function addRecord(page: Page, name: string) {
  await draftRecord(page, 'A', { Name: name, 'IPv4 address': '192.0.2.1' })
  await page.keyboard.press('Enter')
}

test('a held change and a published draft go live only with a second person’s key', async ({ page, otherPage }) => {
  const team = await newTeam(page)
  const [zone, colleague] = await Promise.all([team.addZone(), team.admit(otherPage, ['Administrator'])])
  await Promise.all([enrolKey(page), enrolKey(otherPage)])
  const liveRecords = () =>
    result(team.api.GET('/zones/{zone_id}/dns_records', { params: { path: { zone_id: zone.id } } }))

  await page.goto(team.path('approvals'))
  await button(page, 'Set up the rule').click()
  await choose(page, 'Sites', zone.name)
  await choose(page, 'Approvers', team.email, colleague.email)
  await lookAt(page, 'two-person-rule')
  await button(page, 'Save').click()
  await expect(row(page, zone.name)).toContainText('Under the rule')

  await page.goto(`/zones/${zone.id}/dns`)
  await addRecord(page, 'alone')
  await expect(toast(page, 'Waiting for approval')).toBeVisible()
  await expect(page.getByText('1 change to this site waits for approval.')).toBeVisible()

  await button(page, 'Stage several changes').click()
  await expect(page.getByText('Staging: 0 steps so far')).toBeVisible()
  await addRecord(page, 'staged')
  await expect(toast(page, 'Staged, not live')).toBeVisible()
  await expect(page.getByText('Staging: 1 step so far')).toBeVisible()
  await lookAt(page, 'staging')
  await page.getByRole('link', { name: 'Review the draft' }).click()
  await expect(button(page, 'Publish as one change')).toBeEnabled()
  await lookAt(page, 'draft')
  await button(page, 'Publish as one change').click()
  await expect(page.getByText('another member must approve it')).toBeVisible()
  expect(await liveRecords()).toEqual([])

  await otherPage.goto(team.path('approvals'))
  await expect(row(otherPage, 'Added the A record staged')).toBeVisible()
  await lookAt(otherPage, 'approvals')
  await otherPage.getByRole('link', { name: 'Added the A record staged' }).click()
  await expect(otherPage.getByRole('list', { name: 'Edits' })).toContainText('192.0.2.1')
  await lookAt(otherPage, 'approving')
  await button(otherPage, 'Approve with your key').click()
  await expect(toast(otherPage, 'Live on')).toBeVisible()
  expect((await liveRecords()).map(({ name }) => name)).toEqual([`staged.${zone.name}`])
})
