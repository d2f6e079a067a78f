import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, field, link } from './support/page'
import { api } from './support/stack'
import { row, test, toast } from './support/team'

const SIGNATURES = '/operator/packets/signatures'
// A staged change is not on every edge, however long one waits.
const headers = { Prefer: 'wait=0' }

test.afterEach(async () => {
  const signatures = await result(api.GET(SIGNATURES))
  for (const { id } of signatures.filter(({ name }) => name === 'Staged')) {
    await result(api.DELETE(`${SIGNATURES}/{signature_id}`, { params: { path: { signature_id: id } }, headers }))
  }
  for (const { id } of await result(api.GET('/operator/rollouts', { params: { query: { candidate: true } } }))) {
    await result(api.POST('/operator/rollouts/{rollout_id}/promote', { params: { path: { rollout_id: id } } }))
  }
  await result(api.PATCH('/operator/rollout_plan', { body: { canaries: [], percentages: [25] } }))
  for (const { id } of await result(api.GET('/operator/off_switches'))) {
    await result(api.DELETE('/operator/off_switches/{switch_id}', { params: { path: { switch_id: id } } }))
  }
})

for (const [look, options] of looks('dark phone')) {
  test.describe(look, () => {
    test.use({ ...options, isSignedIn: true })

    test('the operator stages a change, decides it and switches a module off @thorough', async ({ page }) => {
      const check = (name: string) => inspect(page, look, `rollouts-${name}`)
      const subject = 'Packet signatures and limits'
      await page.goto('/operator/rollouts')
      await page.getByPlaceholder('None, so nothing is staged').click()
      await page.getByRole('option', { name: 'edge-1' }).click()
      await field(page, 'Later stages').fill('10, half')
      await button(page, 'Save').click()
      await expect(page.getByText('“half” is not a number.')).toBeVisible()
      await field(page, 'Later stages').fill('10%, 50%')
      await button(page, 'Save').click()
      await expect(toast(page, 'Saved the plan')).toBeVisible()

      await result(api.POST(SIGNATURES, { body: { name: 'Staged', action: 'count', lengths: '1' }, headers }))
      await page.goto(SIGNATURES)
      await expect(toast(page, 'Not on every edge')).toContainText(subject)
      await check('notice')
      await link(page, 'See the rollouts').click()
      const newest = row(page, subject).first()
      await expect(newest).toContainText('Stage 1: edge-1')
      await button(newest, `Revert ${subject}`).click()
      await expect(newest).toContainText('The operator reverted it.')
      await check('reverted')
      await button(newest, `Promote ${subject}`).click()
      await button(page, 'Promote').click()
      await expect(newest).toContainText('The operator promoted it.')

      await link(page, 'Off switches').click()
      await button(page, 'Switch off Rate limits').click()
      await button(page, 'Switch off').click()
      const consent = page.getByRole('checkbox', { name: 'Let through what it would have stopped' })
      await expect(page.getByRole('dialog')).toContainText('fails open')
      await check('exposure')
      await consent.check()
      await button(page, 'Switch off').click()
      await expect(toast(page, 'Switched off: Rate limits')).toContainText('Live on')
      await check('switches')
      await button(page, 'Switch on Rate limits on every edge').click()
      await expect(toast(page, 'Switched on again')).toContainText('Live on')
    })
  })
}
