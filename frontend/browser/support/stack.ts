/** The running local stack, reached as any client reaches it. */

import { exec } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { Resolver } from 'node:dns/promises'
import { readFileSync } from 'node:fs'
import { get, type IncomingMessage } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'

import createClient from 'openapi-fetch'

import { result } from '@/api/client'
import type { paths } from '@/api/schema.gen'
import type { RecordBody, Zone } from '@/api/types'

interface Edge {
  name: string
  pid: number
  dns: string
  http: string
  https: string
  spectrum: { address: string; ports: number[] }
}

interface Stack {
  dashboard: string
  api: string
  email: string
  password: string
  token: string
  mail: string
  ca: string
  edges: [Edge, ...Edge[]]
}

const folder = process.env.SELVEDGE_DATA ?? join(import.meta.dirname, '../../../.selvedge')

// oxlint-disable-next-line typescript/no-unsafe-assignment -- the stack's own file, whose shape is fixed
export const stack: Stack = JSON.parse(readFileSync(join(folder, 'stack.json'), 'utf8'))

export const api = createClient<paths>({
  baseUrl: stack.api,
  headers: { Authorization: `Bearer ${stack.token}`, Prefer: 'wait=20' },
})

export const unique = (prefix: string) => `${prefix}-${randomBytes(4).toString('hex')}`

const inZone = (zone: Zone) => ({ path: { zone_id: zone.id } })

export async function createZone(name: string) {
  const [account] = await result(api.GET('/accounts'))
  return result(api.POST('/zones', { body: { name, account: { id: account?.id } } }))
}

export async function addRecords(zone: Zone, ...posts: RecordBody[]) {
  const added = await result(api.POST('/zones/{zone_id}/dns_records/batch', { params: inZone(zone), body: { posts } }))
  return added.posts
}

export const listRecords = (zone: Zone) => result(api.GET('/zones/{zone_id}/dns_records', { params: inZone(zone) }))

/** Asks once, with no waiting: after a receipt, the answer must already be right. */
export function lookUp(name: string, edge = stack.edges[0]) {
  const resolver = new Resolver()
  resolver.setServers([edge.dns])
  return resolver.resolve4(name)
}

/** Runs a command that the dashboard offers, as if pasted into a terminal. */
export const run = async (command: string) =>
  (await promisify(exec)(command, { env: { ...process.env, SELVEDGE_CA: stack.ca } })).stdout

export async function visit(host: string, edge = stack.edges[0]) {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    get(`http://${edge.http}/`, { headers: { host }, signal: AbortSignal.timeout(20_000) }, resolve).on('error', reject)
  })
  return text(response)
}
