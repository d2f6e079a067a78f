import type { Page } from '@playwright/test'

import { result } from '@/api/client'

import { previewFrame, test, zipOf } from './support/app-sites'
import type { Files } from './support/apps'
import { everyOption } from './support/every-option'
import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, choice, field, fill, heading, link, region } from './support/page'
import { api, unique } from './support/stack'
import { row, toast } from './support/team'

const dialog = (page: Page) => page.getByRole('dialog')
const group = (page: Page, name: string) => page.getByRole('group', { name, exact: true })

async function upload(page: Page, files: Files, action: string) {
  await page
    .getByLabel('Zip file')
    .setInputFiles({ name: 'app.zip', mimeType: 'application/zip', buffer: zipOf(files) })
  await button(page, action).click()
}

/** Presses a button, and then the one that goes ahead in its dialog. */
async function confirm(page: Page, opener: string, action: string, report: string) {
  await button(page, opener).click()
  await button(dialog(page), action).click()
  await expect(toast(page, report)).toBeVisible()
  await expect(dialog(page)).toHaveCount(0)
}

async function fillEveryOption(page: Page) {
  await expect(field(page, 'Greeting')).toHaveAttribute('placeholder', 'Hello')
  await field(page, 'Greeting').pressSequentially('Good day')
  await fill(page, { Story: 'One\nTwo', Snippet: 'a < b', Target: '/shop', Logo: '/logo.png', Count: '7' })
  await field(page, 'Accent').fill('#aa0011')
  await field(page, 'CSS selector of Hide').fill('.advert')
  await choice(page, 'Corner').selectOption('Bottom right')
  await page.getByRole('slider', { name: 'Opacity' }).press('ArrowRight')
  await field(page, 'Gap').fill('1.5')
  await choice(page, 'Unit of Gap').selectOption('em')
  await expect(page.getByLabel('Starts', { exact: true })).toHaveValue('2031-01-01T19:30')
  await page.getByLabel('Ends', { exact: true }).fill('2031-07-01T12:00')
  await page.getByLabel('Day', { exact: true }).fill('2031-02-03')
  await page.getByLabel('Opens', { exact: true }).fill('08:15')
  await field(page, 'CSS selector of Place').fill('#welcome')
  await choice(page, 'Placement of Place').selectOption('In place of the element')
  await group(page, 'Shown on').getByRole('radio', { name: 'Chosen pages' }).check()
  await field(group(page, 'Shown on'), 'Page 1').fill('/pricing')

  await expect(field(page, 'Label')).toHaveCount(0)
  await page.getByRole('radio', { name: 'With a button' }).check()
  await field(group(page, 'Button'), 'Label').fill('Buy')

  const body = field(page, 'Body')
  await body.press('ControlOrMeta+a')
  await body.pressSequentially('Our ')
  await button(page, 'Bold').click()
  await page.keyboard.type('sale')
  await button(page, 'Link').click()
  await field(page, 'Link address').fill('javascript:void(0)')
  await page.keyboard.press('Enter')
  await expect(field(page, 'Link address')).toHaveAttribute('aria-invalid', 'true')
  await field(page, 'Link address').fill('/sale')
  await page.keyboard.press('Enter')

  await button(page, 'Add a message').click()
  await page.keyboard.type('Second')
  await expect(button(page, 'Add a message')).toBeDisabled()
  await group(page, 'Message 2').getByRole('switch', { name: 'Expires' }).check()
  await button(page, 'Move Message 2 up').press('Enter')
  await expect(button(page, 'Move Message 1 up')).toBeFocused()
  await expect(field(page, 'Days')).toHaveCount(1)
  await field(group(page, 'Message 1'), 'Days').fill('3')
  await button(page, 'Add to Tags').click()
  await page.keyboard.type('wool')
}

const filledIn = {
  greeting: 'Good day',
  story: 'One\nTwo',
  body: '<p>Our <strong>sale</strong><a href="/sale">/sale</a></p>',
  snippet: 'a < b',
  accent: '#aa0011',
  target: '/shop',
  logo: '/logo.png',
  contact: 'shop@example.test',
  starts: '2031-01-01T13:30:00-05:00',
  ends: '2031-07-01T10:00:00Z',
  day: '2031-02-03',
  opens: '08:15',
  count: 7,
  opacity: 0.6,
  gap: { value: 1.5, unit: 'em' },
  corner: 'br',
  hide: '.advert',
  place: { selector: '#welcome', method: 'replace' },
  shownOn: { URLPatterns: ['^[^/]*/pricing/?$'] },
  layout: 'button',
  cta: { label: 'Buy' },
  messages: [
    { text: 'Second', expires: true, days: 3 },
    { text: 'First', expires: false, days: 1 },
  ],
  tags: ['wool'],
  constructor: 'only a name',
}

for (const [look, options] of looks('phone')) {
  test.describe(look, () => {
    test.use({ ...options, timezoneId: 'Europe/Berlin' })

    test('an app goes from a refused zip through its form and review to being withdrawn @thorough', async ({
      page,
      site,
    }) => {
      test.slow()
      const { zone } = site
      const check = (view: string) => inspect(page, look, `publishing-${view}`)
      const name = unique('Sampler')
      const files = everyOption(name)
      const params = { path: { zone_id: zone.id } }

      await page.goto(`/organizations/${zone.account.id}/apps`)
      await button(page, 'Upload an app').click()
      await upload(page, { 'install.json': files['install.json'] }, 'Upload the draft')
      await expect(dialog(page).getByRole('alert')).toContainText('app.js: The package has no such file')
      await check('refusal')
      await upload(page, files, 'Upload the draft')
      await expect(heading(page, name)).toBeVisible()
      await expect(row(page, '1.0.0')).toContainText('Draft')
      const ownPage = page.url()

      await button(page, 'Preview draft 1.0.0').click()
      await page.getByRole('searchbox', { name: 'Find a site' }).fill(zone.name)
      await expect(dialog(page).getByRole('link')).toHaveCount(1)
      await link(dialog(page), zone.name).click()
      await expect(page.getByRole('note')).toHaveText('Read the guide first.')
      await expect(previewFrame(page).getByText('Hello')).toBeVisible()
      await expect(button(page, 'Install')).toHaveCount(0)
      const installPage = new URL(page.url()).pathname
      await page.goBack()
      await confirm(page, 'Publish: draft 1.0.0', 'Publish', `Published ${name} 1.0.0`)

      await page.goto(installPage)
      await fillEveryOption(page)
      await field(page, 'Contact').fill('nobody')
      await button(page, 'Install').click()
      await expect(field(page, 'Contact')).toBeFocused()
      await expect(field(page, 'Contact')).toHaveAccessibleDescription('This must be an e-mail address.')
      await expect(page.getByText('Complete the options first.')).toBeVisible()
      if (look.endsWith('phone')) await button(page, 'Go to the preview').click()
      await expect(region(page, 'Preview')).toBeInViewport({ ratio: 0.9 })
      await check('form')
      await field(page, 'Contact').fill(filledIn.contact)
      await button(page, 'Install').click()
      await expect(toast(page, `Installed ${name}`)).toBeVisible()
      const [install] = await result(api.GET('/zones/{zone_id}/apps', { params }))
      expect(install?.options).toEqual(filledIn)

      await page.goto(ownPage)
      await confirm(page, 'Submit for review: 1.0.0', 'Submit', `Submitted ${name} 1.0.0`)
      await page.goto(`/operator/apps?search=${name}`)
      await link(page, `${name} 1.0.0`).click()
      await expect(region(page, `${name} 1.0.0`)).toContainText('Scripts')
      await confirm(page, 'Approve', 'Approve', `Approved ${name} 1.0.0`)
      const firstReview = page.url()

      await page.goto(ownPage)
      await button(page, 'Upload a version').click()
      await page.getByRole('radio', { name: 'A version' }).check()
      const next = { ...files, 'app.js': `${files['app.js']}// harmless\u2028steal()\n` }
      await upload(page, next, 'Upload and publish')
      await expect(field(page, 'Version')).toHaveAccessibleDescription(/has a version 1\.0\.0 already/)
      await field(page, 'Version').fill('1.1.0')
      await page.keyboard.press('Enter')
      await confirm(page, 'Submit for review: 1.1.0', 'Submit', `Submitted ${name} 1.1.0`)

      await page.goto(`/operator/apps?search=${name}`)
      await link(page, `${name} 1.1.0`).click()
      await expect(region(page, 'Files')).toContainText('1 file has changed since 1.0.0.')
      await page.getByRole('button', { name: /^app\.js/ }).click()
      await expect(page.getByRole('insertion')).toHaveText('// harmless⟦U+2028⟧steal()')
      await check('review')
      await button(page, 'Reject').click()
      await field(page, 'Reason').fill('It hides a call <b>in a comment</b>.')
      await button(dialog(page), 'Reject').click()
      await expect(toast(page, `Rejected ${name} 1.1.0`)).toBeVisible()

      await page.goto(firstReview)
      await button(page, 'Withdraw').click()
      await fill(page, { Reason: 'Its publisher cannot be trusted.', 'Type 1.0.0 to confirm': '1.0.0' })
      await button(page, 'Withdraw from 1 site').click()
      await expect(toast(page, `Withdrew ${name} 1.0.0`)).toBeVisible()

      await page.goto(`/zones/${zone.id}/apps/installed`)
      await expect(row(page, name)).toContainText('Its publisher cannot be trusted.')

      await page.goto(ownPage)
      await expect(row(page, 'Rejected')).toContainText('It hides a call <b>in a comment</b>.')
      await expect(row(page, 'Withdrawn')).toContainText('Its publisher cannot be trusted.')
      await check('versions')
      await confirm(page, 'Delete 1.1.0', 'Delete', `Deleted ${name} 1.1.0`)
      await link(page, 'Your apps').click()
      await expect(row(page, name)).toContainText('1.0.0 · Withdrawn')
      await check('apps')
    })
  })
}
