/** The mail that the local stack has kept. */

import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

import { expect } from '@playwright/test'

import { stack } from './stack'

function newestMail(recipient: string, mentioning: string) {
  const names = existsSync(stack.mail) ? readdirSync(stack.mail).filter((name) => name.endsWith('.eml')) : []
  return names
    .sort()
    .map((name) => readFileSync(join(stack.mail, name), 'utf8'))
    .findLast((mail) => mail.includes(`\nTo: ${recipient}\n`) && mail.includes(mentioning))
}

/** Waits for a mail to `recipient` that holds this text, and returns the newest, with its headers. */
export async function mailTo(recipient: string, mentioning = '') {
  await expect.poll(() => newestMail(recipient, mentioning), `a mail to ${recipient}`).toBeDefined()
  return newestMail(recipient, mentioning) ?? ''
}

/** The link to a page of the dashboard, such as `/invitation`, from the newest mail that has one. */
export async function mailedLink(recipient: string, path: string) {
  const start = stack.dashboard + path
  const words = (await mailTo(recipient, start)).split(/\s+/)
  return words.find((word) => word.startsWith(start)) ?? ''
}
