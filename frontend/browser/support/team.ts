/** An organization of a test's own, with real users in real roles. */

import type { Page } from '@playwright/test'

import { result } from '@/api/client'
import type { Permission } from '@/api/permissions'
import type { TermsBody, Zone } from '@/api/types'

import { test as base } from './fixtures'
import { joinAsNewUser, newAddress, newOwner } from './people'
import { unique } from './stack'

/** `page` starts signed out, and `otherPage` is a second person's browser. */
export const test = base.extend<{ otherPage: Page }>({
  isSignedIn: false,
  otherPage: async ({ browser }, use) => {
    const context = await browser.newContext()
    await use(await context.newPage())
    await context.close()
  },
})

/** By name, and limited to the zones that follow it. */
type Given = string | [string, ...Zone[]]

/** Signs `ownerPage` in as its Super Administrator. */
export async function newTeam(ownerPage: Page, name?: string) {
  const owner = await newOwner(ownerPage, name)
  const { api, organization } = owner
  const params = { path: { account_id: organization.id } }

  async function rolesOf(given: Given[]) {
    const roles = await result(api.GET('/accounts/{account_id}/roles', { params }))
    return given.map((one) => {
      const [role, ...zones] = typeof one === 'string' ? [one] : one
      const id = roles.find((candidate) => candidate.name === role)?.id ?? ''
      return { id, zones: zones.length > 0 ? zones.map((zone) => zone.id) : undefined }
    })
  }

  async function invite(email: string, given: Given[], terms: TermsBody = {}) {
    const body = { ...terms, email, roles: await rolesOf(given), send_mail: false }
    return result(api.POST('/accounts/{account_id}/members', { params, body }))
  }

  return {
    ...owner,
    params,
    rolesOf,
    invite,
    path: (tab: string) => `/organizations/${organization.id}/${tab}`,
    members: () => result(api.GET('/accounts/{account_id}/members', { params })),
    addZone: (prefix = 'site') =>
      result(api.POST('/zones', { body: { name: `${unique(prefix)}.test`, account: { id: organization.id } } })),
    addRole: (role: string, ...permission_keys: Permission[]) =>
      result(api.POST('/accounts/{account_id}/roles', { params, body: { name: role, permission_keys } })),
    /** Signs `page` in as a new member. */
    async admit(page: Page, given: Given[], terms?: TermsBody) {
      const member = await invite(newAddress('member'), given, terms)
      await joinAsNewUser(page, member.invitation_link)
      return { ...member, params: { path: { ...params.path, member_id: member.id } } }
    },
  }
}

export const row = (page: Page, text: string) => page.getByRole('main').getByRole('listitem').filter({ hasText: text })
export const toast = (page: Page, text: string) => page.getByRole('status').filter({ hasText: text })
export const linksOf = (page: Page, name: string) => page.getByRole('navigation', { name }).getByRole('link')

export async function chooseSite(page: Page, position: number, zone: Zone) {
  const role = page.getByRole('group', { name: `Role ${position}` })
  await role.getByLabel('Applies to').selectOption('Chosen sites')
  await role.getByPlaceholder('Find a site').fill(zone.name)
  await page.getByRole('option', { name: zone.name }).click()
  await page.keyboard.press('Tab')
}
