import type { Locator, Page } from '@playwright/test'

import { expect, test } from './support/fixtures'
import { button, expectLive, field, heading, link } from './support/page'
import { listRecords, stack } from './support/stack'

test.use({ isSignedIn: false })

async function tabTo(page: Page, target: Locator, key = 'Tab') {
  await expect(target).toBeAttached()
  const isFocused = () => target.evaluate((element) => element === document.activeElement)
  for (let presses = 0; presses < 40 && !(await isFocused()); presses++) await page.keyboard.press(key)
  await expect(target).toBeFocused()
}

async function press(page: Page, target: Locator, key = 'Enter') {
  await tabTo(page, target)
  await page.keyboard.press(key)
}

test('the main job can be done by keyboard alone @thorough', async ({ page, zone }) => {
  const { keyboard } = page
  await page.goto('/')
  await expect(field(page, 'Email')).toBeFocused()
  await keyboard.type(stack.email)
  await tabTo(page, field(page, 'Password'))
  await keyboard.type(`${stack.password}\n`)

  await expect(page.getByRole('main')).toBeFocused()
  await keyboard.press('Shift+Tab')
  await keyboard.press('Shift+Tab')
  await press(page, button(page, 'Go to a site'))
  await expect(page.getByLabel('Find a site')).toBeFocused()
  await keyboard.type(zone.name)
  await expect(page.getByRole('option', { name: zone.name })).toHaveAttribute('data-combobox-selected')
  await keyboard.press('Enter')
  await expect(heading(page, 'Overview')).toBeVisible()
  await expect(page.getByRole('main')).toBeFocused()
  await tabTo(page, link(page, 'DNS'), 'Shift+Tab')
  await keyboard.press('Enter')
  await expect(heading(page, 'DNS')).toBeVisible()

  await press(page, button(page, 'Add record'))
  await expect(field(page, 'Name')).toBeFocused()
  await keyboard.type('www')
  await keyboard.press('Tab')
  await keyboard.type('127.0.0.9\n')
  await expectLive(page, 'Added A record www')
  await expect(button(page, 'Add record')).toBeFocused()

  await press(page, page.getByRole('switch', { name: 'Proxy A record www' }), 'Space')
  await expectLive(page, 'is now DNS only')
  await press(page, button(page, 'Edit A record www'))
  await press(page, button(page, 'Delete'))
  await expect(button(page.getByRole('dialog'), 'Cancel')).toBeFocused()
  await keyboard.press('Escape')
  await expect(button(page, 'Delete')).toBeFocused()
  await keyboard.press('Shift+Tab')
  await keyboard.press('Enter')
  await expect(button(page, 'Edit A record www')).toBeFocused()
  expect(await listRecords(zone)).toMatchObject([{ content: '127.0.0.9', proxied: false }])
})
