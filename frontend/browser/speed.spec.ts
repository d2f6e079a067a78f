/** The browser's half of `make bench ARGS=dashboard`, which imports the large zone and names it here. */

import type { Locator, Page } from '@playwright/test'

import { number } from '@/ui/format'

import { expect, test } from './support/fixtures'
import { button, choice, recordRow } from './support/page'
import { scriptBytes } from './support/weight'

const zoneId = process.env.SELVEDGE_BENCH_ZONE
const records = Number(process.env.SELVEDGE_BENCH_RECORDS)
test.skip(!zoneId, 'SELVEDGE_BENCH_ZONE names no zone')

const TURNS = 5
const zonePath = `/zones/${zoneId ?? ''}`

const print = (what: string, figure: string) => console.log(`${what.padEnd(52)} ${figure.padStart(20)}`)

test('compressed JavaScript of the first page (goal: under 300 KB)', async ({ page }) => {
  const inZone = ['', '/analytics', '/dns', '/ssl-tls', '/firewall', '/firewall/custom-rules', '/caching', '/history']
  for (const path of ['/', ...inZone.map((app) => zonePath + app)]) {
    await page.goto(path, { waitUntil: 'networkidle' })
    await expect(page.getByRole('heading', { level: 1 })).not.toHaveText('Page not found')
    print(path.replace(zonePath, '/zones/…'), `${Math.round((await scriptBytes(page)) / 1000)} KB`)
  }
})

/** By the page's own clock: from the last key, click or choice until the frame after the records that it asked for. */
async function timeRecords(page: Page, act: () => Promise<unknown>, proof: Locator) {
  const timer = await page.evaluateHandle(() => ({
    elapsed: new Promise<number>((resolve) => {
      let since = 0
      const listening = new AbortController()
      for (const type of ['input', 'click']) {
        addEventListener(type, ({ timeStamp }) => (since = timeStamp), { capture: true, signal: listening.signal })
      }
      const observer = new MutationObserver(() => {
        observer.disconnect()
        listening.abort()
        requestAnimationFrame(() => resolve(performance.now() - since))
      })
      observer.observe(document.querySelector('tbody') ?? document, { childList: true })
    }),
  }))
  await act()
  const milliseconds = await timer.evaluate(({ elapsed }) => elapsed)
  await expect(proof).toBeVisible()
  return milliseconds
}

const timeFrames = (page: Page) =>
  page.evaluate(async () => {
    const frame = () => new Promise<number>(requestAnimationFrame)
    const gaps: number[] = []
    for (let last = await frame(); scrollY + innerHeight < document.body.scrollHeight - 1;) {
      scrollBy(0, 30)
      const now = await frame()
      gaps.push(now - last)
      last = now
    }
    return gaps
  })

test(`a zone of ${number(records)} records: median and worst`, async ({ page }) => {
  test.slow()
  const times = new Map<string, number[]>()
  const note = (what: string, ...milliseconds: number[]) =>
    times.set(what, [...(times.get(what) ?? []), ...milliseconds])
  const time = async (what: string, act: () => Promise<unknown>, proof: Locator) =>
    note(what, await timeRecords(page, act, proof))
  const range = (text: string) => page.getByText(new RegExp(`^${text}`))
  const search = (text: string) => () => page.getByRole('searchbox').fill(text)
  const lastPage = Math.ceil(records / 50)

  for (let turn = 0; turn < TURNS; turn++) {
    await page.goto(`${zonePath}/dns`, { waitUntil: 'networkidle' })
    note('a frame while scrolling', ...(await timeFrames(page)))
    await time('the next page', () => button(page, 'Page 2').click(), range('51–100 of'))
    await time('the last page', () => button(page, `Page ${lastPage}`).click(), range(number(lastPage * 50 - 49)))
    await time('sorting by content', () => button(page, 'Content').click(), range('1–50 of'))
    const host = `host${records - 1 - turn}`
    await time('a search for one name, with the pause of 200 ms', search(host), recordRow(page, host))
    await time('a search for most records, likewise', search('198.51'), range(`1–50 of ${number(records * 0.6)}`))
    await time('clearing the search, likewise', search(''), range(`1–50 of ${number(records)}`))
    const chooseType = () => choice(page, 'Filter by type').selectOption('MX')
    await time('one type', chooseType, range(`1–50 of ${number(records / 10)}`))
  }
  for (const [what, values] of times) {
    const sorted = values.toSorted((a, b) => a - b).map(Math.round)
    print(what, `${sorted[sorted.length >> 1]} ms, ${sorted.at(-1)} ms`)
  }
})
