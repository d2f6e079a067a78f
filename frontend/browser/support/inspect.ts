import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'

import { expect, type Page, type PlaywrightTestOptions } from '@playwright/test'
import type Axe from 'axe-core'

declare const axe: typeof Axe

const axeSource = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')

type Look = Partial<Pick<PlaywrightTestOptions, 'colorScheme' | 'viewport' | 'hasTouch'>>

const desktop = { width: 1280, height: 800 }
const phone = { width: 360, height: 740 }
export const isThorough = process.env.SELVEDGE_CONFORMANCE === '1' || !!process.env.SCREENSHOTS

const chosenLooks = process.env.LOOKS?.split(',')

const everyLook = {
  light: { colorScheme: 'light', viewport: desktop },
  dark: { colorScheme: 'dark', viewport: desktop },
  phone: { colorScheme: 'light', viewport: phone, hasTouch: true },
  'dark phone': { colorScheme: 'dark', viewport: phone, hasTouch: true },
} satisfies Record<string, Look>

/**
 * The looks to walk through some pages in: all of them for `make conformance` and screenshots, or else the usual ones.
 * A walk that only looks at pages may name none. Phones are usual, since that is where pages overflow. LOOKS, such as
 * `light,dark phone`, overrules both.
 */
export const looks = (...usual: (keyof typeof everyLook)[]): [string, Look][] =>
  Object.entries(everyLook).filter(
    ([name]) => chosenLooks?.includes(name) ?? (isThorough || usual.some((one) => one === name)),
  )

async function accessibilityFaults(page: Page) {
  if (await page.evaluate(() => typeof axe === 'undefined')) await page.evaluate(axeSource)
  return page.evaluate(async () => {
    // Describing what passed would take longer than checking it.
    const { violations } = await axe.run({ resultTypes: ['violations'], selectors: false, preload: false })
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`))
  })
}

/** Waits until nothing is loading or moving. */
export async function settle(page: Page) {
  await expect(page.getByRole('status', { name: /^Loading/ })).toHaveCount(0)
  // A button beneath the proof dialog spins for as long as that is open.
  await page.waitForFunction(() =>
    document.getAnimations().every(({ effect }) => effect?.getTiming().iterations === Infinity),
  )
}

/** Checks accessibility and width. With SCREENSHOTS set to a folder, it also saves a picture there. */
export async function inspect(page: Page, look: string, name: string) {
  await settle(page)
  const folder = process.env.SCREENSHOTS
  if (folder) {
    const fullPage = (await page.getByRole('dialog').or(page.getByRole('listbox')).count()) === 0
    await page.screenshot({ path: `${folder}/${look.replace(' ', '-')}-${name}.png`, fullPage })
  }
  expect.soft(await accessibilityFaults(page), `accessibility of ${name}`).toEqual([])
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth)
  expect.soft(overflow, `sideways scroll of ${name}`).toBeLessThanOrEqual(0)
}
