import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { mailedLink, mailTo } from './support/mail'
import { button, choice, copy, field, fill, heading, link, region } from './support/page'
import { joinAsNewUser, newAddress } from './support/people'
import { api, stack, unique } from './support/stack'
import { newTeam, row, test, toast } from './support/team'

test.use({ isSignedIn: true })

test('the operator creates an organization, and corrects its owner’s invitation @thorough', async ({
  page,
  otherPage,
}) => {
  const [name, mistaken, owner] = [unique('Mill'), newAddress(), newAddress()]
  await page.goto('/')
  await button(page, `Account: ${stack.email}`).click()
  await page.getByRole('menuitem', { name: 'Operator' }).click()
  await button(page, 'Create an organization').click()
  await fill(page, { Name: name, 'Owner’s email': mistaken })
  await button(page, 'Create and invite').click()
  const mailed = await mailedLink(mistaken, '/invitation')

  await button(page, `Invite again: ${name}`).click()
  await field(page, 'Owner’s email').fill(owner)
  await page.getByRole('radio', { name: 'Give me a link' }).check()
  await button(page, 'Invite').click()
  await expect(button(page, 'Done')).toBeVisible()
  await expect(joinAsNewUser(otherPage, mailed)).rejects.toThrow('withdrawn')
  await joinAsNewUser(otherPage, await copy(page, 'invitation link'))

  await page.reload()
  await expect(row(page, name)).toContainText('1 member · 0 sites')
  await expect(row(page, name).getByRole('button')).toHaveCount(0)
  await otherPage.goto('/operator')
  await expect(heading(otherPage, 'Not allowed')).toBeVisible()
})

test('the operator is inside only while the organization consents @thorough', async ({ page, otherPage }) => {
  const team = await newTeam(otherPage)
  const zone = await team.addZone()
  const { name } = team.organization
  await otherPage.goto(team.path('settings'))
  await button(otherPage, 'Let the operator in').click()
  await choice(otherPage, 'Role').selectOption('DNS')
  await expect(otherPage.getByRole('option', { name: 'Super Administrator' })).toHaveCount(0)
  await button(otherPage, 'Allow').click()
  await expect(region(otherPage, 'Operator access')).toContainText('may enter as DNS until')

  await page.goto('/operator')
  await button(page, `Enter ${name}`).click()
  await link(page, `Open ${name}`).click()
  await expect(link(page, zone.name)).toBeVisible()

  await otherPage.reload()
  await expect(region(otherPage, 'Operator access')).toContainText(`Inside now: ${stack.email}`)
  await button(otherPage, 'Withdraw').click()
  await expect(region(otherPage, 'Operator access')).toContainText('The operator cannot enter.')
  await page.goto(`/zones/${zone.id}/dns`)
  await expect(heading(page, 'Page not found')).toBeVisible()
  await otherPage.goto(team.path('audit-log'))
  await expect(otherPage.getByText(`The operator ${stack.email} entered ${name} as DNS`)).toBeVisible()
})

test('a test mail arrives, and shows as sent', async ({ page }) => {
  const recipient = newAddress()
  await page.goto('/operator/mail')
  await field(page, 'Recipient').fill(recipient)
  await button(page, 'Send a test mail').click()
  await expect(row(page, recipient)).toContainText('Sent')
  expect(await mailTo(recipient)).toContain('This is a test mail')
  await page.getByRole('checkbox', { name: 'Only failures' }).click()
  await expect(row(page, recipient)).toHaveCount(0)
})

test('the operator closes sign-up, which the platform’s log notes @thorough', async ({ page }) => {
  const { sign_up } = await result(api.GET('/operator/settings'))
  try {
    await page.goto('/operator/platform')
    await page.getByRole('radio', { name: 'Closed' }).click()
    await button(page, 'Save').click()
    await expect(toast(page, 'Saved who can sign up')).toBeVisible()
    await link(page.getByRole('navigation', { name: 'Sections' }), 'Audit log').click()
    await expect(row(page, 'Set sign-up to “closed”').first()).toContainText(stack.email)
  } finally {
    await result(api.PUT('/operator/settings', { body: { sign_up } }))
  }
})

for (const [look, options] of looks()) {
  test.describe(look, () => {
    test.use(options)

    test('the operator’s pages are accessible and fit the screen', async ({ page }) => {
      const check = (name: string) => inspect(page, look, `operator-${name}`)
      const body = { name: 'Harris & Daughters', owner_email: newAddress('a-long-name-'.repeat(3)) }
      await result(api.POST('/operator/organizations', { body }))
      for (const [tab, text] of [
        ['users', 'organization'],
        ['mail', body.owner_email],
        ['sites', 'Served'],
        ['edges', 'Connected'],
        ['set-up', 'It answers by UDP and TCP'],
        ['audit-log', body.owner_email],
        ['', body.owner_email],
      ] as const) {
        await page.goto(`/operator/${tab}`)
        await expect(row(page, text).first()).toBeVisible()
        await check(tab || 'organizations')
      }
      await button(page, 'Create an organization').click()
      await check('create')

      await page.goto((await newTeam(page)).path('settings'))
      await button(page, 'Let the operator in').click()
      await expect(choice(page, 'Role')).toHaveValue(/./)
      await check('consent-form')
      await button(page, 'Allow').click()
      await expect(button(page, 'Withdraw')).toBeVisible()
      await check('consent')
    })
  })
}
