import { AxeBuilder } from '@axe-core/playwright'
import { expect, type Page, type PlaywrightTestOptions } from '@playwright/test'

const desktop = { width: 1280, height: 800 }
type Look = Partial<Pick<PlaywrightTestOptions, 'colorScheme' | 'viewport' | 'hasTouch'>>

const phone = { viewport: { width: 360, height: 740 }, hasTouch: true }
const light = { colorScheme: 'light', viewport: desktop } as const

/** Two looks cover both schemes and both widths. `make conformance` and screenshots keep them apart. */
export const looks: Record<string, Look> =
  process.env.SELVEDGE_CONFORMANCE === '1' || process.env.SCREENSHOTS
    ? { light, dark: { colorScheme: 'dark', viewport: desktop }, phone: { colorScheme: 'light', ...phone } }
    : { light, phone: { colorScheme: 'dark', ...phone } }

/** Checks accessibility and width. With SCREENSHOTS set to a folder, it also saves a picture there. */
export async function inspect(page: Page, look: string, name: string) {
  await expect(page.getByRole('status', { name: /^Loading/ })).toHaveCount(0)
  // A button beneath the proof dialog spins for as long as that is open.
  await page.waitForFunction(() =>
    document.getAnimations().every(({ effect }) => effect?.getTiming().iterations === Infinity),
  )
  const folder = process.env.SCREENSHOTS
  const fullPage = (await page.getByRole('dialog').or(page.getByRole('listbox')).count()) === 0
  if (folder) await page.screenshot({ path: `${folder}/${look}-${name}.png`, fullPage })

  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  const faults = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`))
  expect.soft(faults, `accessibility of ${name}`).toEqual([])
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth)
  expect.soft(overflow, `sideways scroll of ${name}`).toBeLessThanOrEqual(0)
}
