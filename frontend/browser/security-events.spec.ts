/** Knowing why: events, exceptions, groups, what-if and trace, with real visitors at the edge. */

import type { Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Zone } from '@/api/types'
import { CUSTOM } from '@/features/firewall/phases'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, expectLive, field, fill, heading, link, region } from './support/page'
import { api } from './support/stack'
import { fateOf, knock, runManagedRules, setRules, test } from './support/visitors'

const linesOf = (page: Page, name: string) => page.getByRole('list', { name, exact: true }).locator('> li')
const searchBox = (page: Page) => page.getByRole('searchbox', { name: /Ray ID/ })
const footOf = (html: string) => /Ray ID.*?<\/code>/.exec(html)?.[0].replace(/<.*?>/g, '') ?? ''

async function awaitEvents(zone: Zone, total: number) {
  const params = { path: { zone_id: zone.id } }
  await expect
    .poll(async () => (await result(api.GET('/zones/{zone_id}/security/groups', { params }))).total)
    .toBe(total)
}

const NOTE = `/order?note=${encodeURIComponent('<script>alert(1)</script>')}`
const STAFF = { description: 'Staff only', expression: 'http.request.uri.path eq "/staff"', action: 'block' } as const

test('a blocked visitor’s id leads to an exception that lets only that request pass', async ({ page, zone, host }) => {
  await runManagedRules(zone)
  await setRules(zone, CUSTOM, STAFF)
  const { fate, body } = await knock(host, NOTE)
  expect(fate).toBe('blocked')

  await page.goto(`/zones/${zone.id}/firewall?action=log`)
  await searchBox(page).fill(footOf(body))
  await expect(linesOf(page, 'What matched').first()).toContainText(/ARGS:note matched.*<script/)
  await expect(page.getByRole('group', { name: 'Exception' })).toContainText(`for ARGS:note at ${host}/order`)
  await button(page, 'Add the exception').click()
  await expectLive(page, 'Added an exception')
  expect(await fateOf(host, NOTE)).toBe('served')
  expect(await fateOf(host, NOTE.replace('note', 'name'))).toBe('blocked')
  expect(await fateOf(host, NOTE.replace('order', 'other'))).toBe('blocked')

  await searchBox(page).fill(footOf((await knock(host, '/staff', { from: '127.0.0.5' })).body))
  await expect(page.getByRole('group', { name: 'Exception' })).toContainText(`leaves out 127.0.0.5 at ${host}/staff`)
  await button(page, 'Add the exception').click()
  await expect(page.getByText('The exception is in place')).toBeVisible()
  expect(await fateOf(host, '/staff', { from: '127.0.0.5' })).toBe('served')
  expect(await fateOf(host, '/staff', { from: '127.0.0.6' })).toBe('blocked')
})

test('a group becomes a draft, which what-if tries on real requests @thorough', async ({ page, zone, host }) => {
  await setRules(zone, CUSTOM, { description: 'Watch', expression: 'http.request.uri.path ne "/"', action: 'log' })
  const agent = '<img src=x onerror="alert(1)"> \\ bot'
  for (const path of ['/a', '/b']) await knock(host, path, { headers: { 'user-agent': agent } })
  await knock(host, '/c')
  await awaitEvents(zone, 3)

  await page.goto(`/zones/${zone.id}/firewall`)
  await page.getByRole('tab', { name: 'User agents' }).click()
  await expect(linesOf(page, 'User agents')).toHaveText([/^<img src=x .*2 events/, /^Mozilla.*1 event,/])
  await linesOf(page, 'User agents')
    .first()
    .getByRole('button', { name: /^Filter/ })
    .click()
  await page.reload()
  await expect(linesOf(page, 'Events')).toHaveText([/GET \/b/, /GET \/a/])

  const bars = page.getByRole('img', { name: /^Verdicts over time/ })
  // The bars are drawn anew as time passes, which ends a drag.
  await expect(async () => {
    await bars.dragTo(bars, { sourcePosition: { x: 100, y: 40 }, targetPosition: { x: 300, y: 40 } })
    await expect(page).toHaveURL(/since=/, { timeout: 3000 })
  }).toPass()
  await expect(heading(page, 'No event matches')).toBeVisible()
  await button(page, 'Remove the filter Time').click()

  await page.getByRole('link', { name: /^Draft a rule for <img/ }).click()
  const whatIf = region(page, 'What if')
  await expect(async () => {
    await button(whatIf, 'Replay recent requests').click()
    await expect(whatIf).toContainText('2 of 3 replayed requests would get another verdict', { timeout: 3000 })
  }).toPass()
  await expect(linesOf(page, 'Verdicts that would change')).toHaveText([/Logged would be Blocked2 requests/])
  await expect(linesOf(page, 'Examples')).toHaveCount(2)
  await expect(linesOf(page, 'What the sample cannot tell')).toContainText(['The sample is small'])
  await inspect(page, 'light', 'firewall-what-if')
})

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use(options)

    test('sample traffic fills the events, and one of them is traced @thorough', async ({ page, zone, host }) => {
      const check = (name: string) => inspect(page, look, `firewall-${name}`)
      await runManagedRules(zone)
      await setRules(
        zone,
        CUSTOM,
        { description: 'Watch crawlers', expression: 'http.user_agent contains "Bot"', action: 'log' },
        { ...STAFF, expression: 'starts_with(http.request.uri.path, "/staff")', action: 'managed_challenge' },
      )
      await page.goto(`/zones/${zone.id}/firewall?range=30m`)
      await expect(heading(page, 'No events in this time')).toBeVisible()
      await button(page, 'Send sample traffic and attacks').click()
      await expect(page.getByRole('status').filter({ hasText: `requests to ${host}` })).toBeVisible()
      await expect(page.getByRole('figure')).toContainText(/Blocked[1-9]\d*Challenged1Logged3/)
      await linesOf(page, 'Events').getByRole('button', { name: /UNION/ }).click()
      await expect(button(page, 'Add the exception')).toBeVisible()
      await check('events')
      await button(page, 'Show as a table').click()
      await expect(page.getByRole('figure').getByRole('columnheader', { name: 'Challenged' })).toBeVisible()

      await link(page, 'Trace a request like it').click()
      await button(page, 'Trace').click()
      await expect(page.getByRole('alert')).toContainText('It would be blocked, with the status 403')
      await expect(linesOf(page, 'Steps').filter({ hasText: 'Managed rules' })).toContainText('ARGS:cloth matched')
      await check('trace')

      await fill(page, { URL: `${host}/a/../staff`, Headers: 'no colon' })
      await button(page, 'Trace').click()
      await expect(field(page, 'Headers')).toHaveAccessibleDescription(/Line 1 is not a header/)
      await fill(page, { Headers: 'User-Agent: Bot' })
      await choice(page, 'Method').selectOption('POST')
      await button(page, 'Trace').click()
      await expect(region(page, 'Trace')).toContainText(/It would be challenged.*The rules saw \/staff/)
      await expect(linesOf(page, 'Steps').filter({ hasText: 'Custom rules' })).toContainText(
        /Watch crawlers.*Logged.*Staff only.*Challenged/,
      )
    })
  })
}
