import type { Page } from '@playwright/test'

import { result } from '@/api/client'

import { expect } from './support/fixtures'
import { inspect, looks } from './support/inspect'
import { button, field, fill, heading, link, region } from './support/page'
import { joinAsNewUser, newAddress, signInAs, signOut } from './support/people'
import { startProvider } from './support/provider'
import { unique } from './support/stack'
import { newTeam, row, test as base, toast } from './support/team'

type Team = Awaited<ReturnType<typeof newTeam>>

/** `page` is signed in as the team's owner. The provider runs, but is not yet saved. */
const test = base.extend<{ team: Team; provider: Awaited<ReturnType<typeof startProvider>> & { name: string } }>({
  team: async ({ page }, use) => use(await newTeam(page)),
  provider: async ({ team, origins }, use) => {
    const { redirect_uri } = await result(team.api.GET('/accounts/{account_id}/sso', { params: team.params }))
    const provider = await startProvider(redirect_uri)
    origins.add(provider.issuer)
    await use({ ...provider, name: unique('mill') })
    provider.stop()
  },
})

const connect = (team: Team, body: Record<'name' | 'issuer' | 'client_id' | 'client_secret', string>) =>
  result(team.api.PUT('/accounts/{account_id}/sso', { params: team.params, body }))

async function vouch(page: Page, address: string) {
  await field(page, 'Address at the provider').fill(address)
  await button(page, 'Vouch').click()
}

async function startSignIn(page: Page, name: string) {
  await link(page, 'Use single sign-on').click()
  await field(page, 'Sign-in name').fill(name)
  await button(page, 'Continue').click()
}

test('an owner sets a provider up, and an invited newcomer comes in through it', async ({ page, team, provider }) => {
  await page.goto(team.path('sso'))
  await fill(page, { Issuer: `${provider.issuer}/`, 'Sign-in name': provider.name, 'Client ID': provider.client_id })
  await page.getByLabel('Client secret').fill(provider.client_secret)
  await button(page, 'Check and save').click()
  await expect(field(page, 'Issuer')).toHaveAccessibleDescription(/The issuer must match exactly/)
  await field(page, 'Issuer').fill(provider.issuer)
  await button(page, 'Check and save').click()
  await expect(toast(page, 'Saved single sign-on')).toBeVisible()

  const newcomer = newAddress()
  await team.invite(newcomer, ['Administrator Read Only'])
  await signOut(page, team.path('members'))
  await startSignIn(page, provider.name)
  await vouch(page, newcomer)
  await expect(row(page, newcomer)).toContainText('Administrator Read Only')
  await page.goto('/profile/security')
  await expect(region(page, 'Single sign-on')).toContainText('Made this account')

  // Having no password, they confirm a sensitive act at the provider, which asks for them afresh.
  await region(page, 'Authenticator app').getByRole('button').first().click()
  await button(page, 'Confirm by single sign-on').click()
  await vouch(page, newcomer)
  await expect(region(page, 'Single sign-on')).toBeVisible()
  await page.goto('/activity')
  await expect(page.getByText('Confirmed who they are with single sign-on')).toBeVisible()
})

test('an existing account opens only once linked, and then only that organization @thorough', async ({
  page,
  team,
  provider,
}) => {
  await connect(team, provider)
  const member = newAddress('member')
  const { invitation_link } = await team.invite(member, ['DNS'])
  await joinAsNewUser(page, invitation_link)

  await signOut(page)
  await startSignIn(page, provider.name)
  await vouch(page, member)
  await expect(page.getByRole('alert')).toContainText(`No account is linked to ${member}`)

  await page.goto('/profile/security')
  await signInAs(page, member)
  await button(page, `Link ${team.organization.name}`).click()
  await vouch(page, member)
  await expect(region(page, 'Single sign-on')).toContainText('Linked')

  await signOut(page, '/')
  await startSignIn(page, provider.name)
  await expect(heading(page, 'Sites')).toBeVisible()
  await button(page, `Account: ${member}`).click()
  await expect(page.getByRole('menuitem', { name: 'API tokens' })).toHaveCount(0)
  await page.goto('/profile/security')
  await expect(page.getByRole('main')).toContainText('Single sign-on opens only its own organization')
})

for (const [parameter, complaint] of [
  ['state', 'was not started in this browser'],
  ['nonce', 'nonce'],
  ['code_challenge', 'invalid_grant'],
] as const) {
  test(`a sign-in whose ${parameter} was changed on the way is refused @thorough`, async ({ page, team, provider }) => {
    await connect(team, provider)
    const newcomer = newAddress()
    await team.invite(newcomer, ['DNS'])
    await signOut(page)
    const url = new URL((await result(team.api.POST('/session/sso', { body: { name: provider.name } }))).url)
    url.searchParams.set(parameter, 'x'.repeat(43))
    await page.goto(url.href)
    await vouch(page, newcomer)
    await expect(page.getByRole('alert')).toContainText(complaint)
    expect((await result(team.api.GET('/session'))).user).toBeNull()
  })
}

for (const [look, options] of looks()) {
  test.describe(look, () => {
    test.use(options)

    test('the single sign-on pages are accessible and fit the screen', async ({ page, team, provider }) => {
      const check = (name: string) => inspect(page, look, `sso-${name}`)
      await connect(team, provider)
      await page.goto(team.path('sso'))
      await expect(button(page, 'Turn off')).toBeVisible()
      await check('settings')
      await page.goto('/profile/security')
      await expect(region(page, 'Single sign-on')).toBeVisible()
      await check('profile')
      await signOut(page, `/sso?name=${provider.name}`)
      await expect(field(page, 'Sign-in name')).toHaveValue(provider.name)
      await check('sign-in')
      await button(page, 'Continue').click()
      await button(page, 'Refuse').click()
      await expect(page.getByRole('alert')).toHaveText('The provider did not sign you in (access_denied).')
      await check('refused')
    })
  })
}
