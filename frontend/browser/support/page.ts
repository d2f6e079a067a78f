import { expect, type Locator, type Page } from '@playwright/test'

import type { Zone } from '@/api/types'

import { stack } from './stack'

type Scope = Page | Locator

export const button = (scope: Scope, name: string) => scope.getByRole('button', { name, exact: true })
export const link = (scope: Scope, name: string) => scope.getByRole('link', { name, exact: true })
export const field = (scope: Scope, name: string) => scope.getByRole('textbox', { name, exact: true })
export const choice = (scope: Scope, name: string) => scope.getByRole('combobox', { name, exact: true })
export const heading = (scope: Scope, name: string) => scope.getByRole('heading', { name, exact: true })
export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })
export const receipt = (page: Page) => page.getByRole('status', { name: 'Receipt' })
export const recordRow = (page: Page, text: string) =>
  page.getByRole('table', { name: 'DNS records' }).getByRole('row').filter({ hasText: text })

export const openDns = (page: Page, zone: Zone) => page.goto(`/zones/${zone.id}/dns`)

export async function signIn(page: Page, password = stack.password) {
  await field(page, 'Email').fill(stack.email)
  await field(page, 'Password').fill(password)
  await button(page, 'Sign in').click()
}

/** Waits for the receipt of the save that `summary` describes, from every edge. */
export async function expectLive(page: Page, summary: string) {
  const edges = stack.edges.length
  await expect(receipt(page).filter({ hasText: summary })).toContainText(
    new RegExp(`Live on ${edges} of ${edges} edges? in [\\d,]+ m?s`),
  )
}

export async function copy(page: Page, label: string) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write'])
  await button(page, `Copy ${label}`).click()
  await expect(page.getByRole('group', { name: label, exact: true })).toContainText('Copied')
  return page.evaluate(() => navigator.clipboard.readText())
}

export async function fill(scope: Scope, values: Record<string, string>) {
  for (const [name, value] of Object.entries(values)) await field(scope, name).fill(value)
}

/** Opens the form for a new record and fills it in. */
export async function draftRecord(page: Page, type: string, values: Record<string, string>) {
  await button(page, 'Add record').click()
  const form = page.getByRole('form', { name: 'New record' })
  await choice(form, 'Type').selectOption(type)
  await fill(form, values)
  return form
}

export async function previewImport(page: Page, text: string) {
  await button(page, 'Import').click()
  await page.getByRole('tab', { name: 'Paste text' }).click()
  await field(page, 'Zone file text').fill(text)
  await button(page, 'Preview').click()
}
