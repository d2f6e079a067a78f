/** Users of their own, for tests that change what the stack's user must keep: passwords, factors, requirements. */

import { expect, type Page } from '@playwright/test'
import createClient from 'openapi-fetch'

import { result } from '@/api/client'
import type { paths } from '@/api/schema.gen'

import { button, fill } from './page'
import { api, stack, unique } from './stack'

export const PASSWORD = 'woven at the very edge'

export const newAddress = (name = 'user') => `${unique(name)}@example.test`

/** The API as whoever is signed in on `page`. */
export function apiOf(page: Page) {
  const csrfToken = async () => (await page.context().cookies()).find(({ name }) => name === 'csrftoken')?.value
  return createClient<paths>({
    baseUrl: `${stack.dashboard}/client/v4`,
    fetch: async (request) => {
      if (!(await csrfToken())) await expect(await page.request.get('/client/v4/session')).toBeOK()
      const response = await page.request.fetch(request.url, {
        method: request.method,
        headers: { 'Content-Type': 'application/json', 'X-CSRFToken': (await csrfToken()) ?? '' },
        data: (await request.text()) || undefined,
      })
      return new Response(await response.text(), { status: response.status() })
    },
  })
}

/** Signs `page` in as the new user whom an invitation's link makes, in place of whoever was signed in. */
export async function joinAsNewUser(page: Page, link: string | null) {
  const token = new URL(link ?? '').hash.slice(1)
  await result(apiOf(page).POST('/invitations/sign_up', { body: { token, password: PASSWORD } }))
}

/** Signs `page` in as the only member of a new organization. Their link was not mailed, so they are unverified. */
export async function newOwner(page: Page, name = unique('Loom')) {
  const email = newAddress('owner')
  const { id, invitation_link } = await result(
    api.POST('/operator/organizations', { body: { name, owner_email: email, send_mail: false } }),
  )
  await joinAsNewUser(page, invitation_link)
  return { email, password: PASSWORD, organization: { id, name }, api: apiOf(page) }
}

/** Through the form, which must be on show. */
export async function signInAs(page: Page, email: string, password = PASSWORD) {
  await fill(page, { Email: email, Password: password })
  await button(page, 'Sign in').click()
}

/** Leaves the sign-in form on show. It leads to `next`. */
export async function signOut(page: Page, next = '/profile/security') {
  await page.goto('about:blank')
  await result(apiOf(page).DELETE('/session'))
  await page.goto(next)
}
