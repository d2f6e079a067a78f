import { queryOptions } from '@tanstack/react-query'

import { answer, api, body as bodyOf, result, versioned } from '@/api/client'
import { ApiError, hasCode } from '@/api/errors'
import type { components } from '@/api/schema.gen'

import type { Owner } from '../owner'
import type { Phase } from '../phases'
import { positionAfter, type Rule, type RuleBody } from './draft'
import type { Guest } from './guest'

const NO_ENTRYPOINT = 10003
const HITS_POLL_MS = 15_000

/** One list of rules: a phase's entrypoint, or the custom ruleset with this id. */
export interface Place {
  owner: Owner
  phase: Phase
  ruleset?: string
  guest?: Guest
}

/** Until a phase has had a rule, it has no ruleset and so no id. */
export interface Listing {
  id?: string
  name?: string
  etag?: string
  rules: Rule[]
}

/** Asking for an entrypoint that does not exist would leave an error in the browser's console. */
async function lacksEntrypoint({ route, ids }: Owner, wanted: Phase) {
  const { result: rulesets, result_info } = await bodyOf(api.GET(`${route}/rulesets`, { params: { path: ids } }))
  const isThere = rulesets.some(({ kind, phase }) => phase === wanted && kind !== 'custom' && kind !== 'managed')
  return !isThere && !result_info.cursor
}

async function fetchRules({ owner, phase, ruleset }: Place): Promise<Listing> {
  const { route, ids } = owner
  if (!ruleset && (await lacksEntrypoint(owner, phase))) return { rules: [] }
  try {
    const { result: found, etag } = await versioned(
      ruleset
        ? api.GET(`${route}/rulesets/{ruleset_id}`, { params: { path: { ...ids, ruleset_id: ruleset } } })
        : api.GET(`${route}/rulesets/phases/{phase}/entrypoint`, { params: { path: { ...ids, phase } } }),
    )
    return { ...found, etag }
  } catch (error) {
    if (hasCode(error, NO_ENTRYPOINT)) return { rules: [] }
    throw error
  }
}

export const rulesQuery = (place: Place) =>
  queryOptions({
    queryKey: [...place.owner.key, 'rules', place.phase, place.ruleset],
    queryFn: () => fetchRules(place),
  })

/** Of the last 24 hours, by the rule's id. */
export const hitsQuery = ({ key, route, ids }: Owner) =>
  queryOptions({
    queryKey: [...key, 'hits'],
    queryFn: () => result(api.GET(`${route}/security/hits`, { params: { path: ids } })),
    select: ({ rules }) => new Map(rules.map(({ rule_id, hits }) => [rule_id, hits])),
    refetchInterval: HITS_POLL_MS,
  })

const rulePath = ({ ids }: Owner, { id = '' }: Listing, ruleId: string) => ({
  path: { ...ids, ruleset_id: id, rule_id: ruleId },
})

type RulePatch = components['schemas']['RulePatchRequest']

/** What the body leaves out stays, unless it has both an expression and an action. */
export const patchRule = (owner: Owner, listing: Listing, ruleId: string, body: RulePatch, etag?: string) =>
  answer(
    api.PATCH(`${owner.route}/rulesets/{ruleset_id}/rules/{rule_id}`, {
      params: rulePath(owner, listing, ruleId),
      headers: { 'If-Match': etag },
      body,
    }),
  )

export const deleteRule = (owner: Owner, listing: Listing, ruleId: string) =>
  answer(
    api.DELETE(`${owner.route}/rulesets/{ruleset_id}/rules/{rule_id}`, { params: rulePath(owner, listing, ruleId) }),
  )

/** Without `after`, it goes last. */
export async function addRule(place: Place, rule: RuleBody, after?: string) {
  const { route, ids } = place.owner
  const { id, rules } = await fetchRules(place)
  if (!id) return createEntrypoint(place, rule)
  const isPlaced = after === '' || rules.some((each) => each.id === after)
  return answer(
    api.POST(`${route}/rulesets/{ruleset_id}/rules`, {
      params: { path: { ...ids, ruleset_id: id } },
      body: { ...rule, position: after !== undefined && isPlaced ? positionAfter(after) : undefined },
    }),
  )
}

/** Unlike a PUT, this cannot replace an entrypoint that somebody has made in the meantime. */
async function createEntrypoint({ owner: { route, ids, level }, phase }: Place, rule: RuleBody) {
  const body = { kind: level === 'zone' ? ('zone' as const) : ('root' as const), phase, name: 'default', rules: [rule] }
  try {
    return await answer(api.POST(`${route}/rulesets`, { params: { path: ids }, body }))
  } catch (error) {
    if (!(error instanceof ApiError)) throw error
    const ofTheRule = error.problems.map(({ message, pointer, code }) => ({
      code,
      message: message.replace(/^rules\.0\./, ''),
      pointer: pointer?.replace(/^\/rules\/0/, ''),
    }))
    throw new ApiError(error.status, ofTheRule)
  }
}

/** The stored rule is not the one that was edited. */
export class Overtaken extends Error {
  constructor(readonly present: Rule | undefined) {
    super(`Somebody has ${present ? 'changed' : 'deleted'} this rule since you opened it.`)
  }
}

/** Changes to the other rules are no obstacle. Without `after`, it stays where it is. */
export async function replaceRule(place: Place, stored: Rule, rule: RuleBody, after?: string) {
  const listing = await fetchRules(place)
  const present = listing.rules.find(({ id }) => id === stored.id)
  if (present?.version !== stored.version) throw new Overtaken(present)
  const position = after === undefined ? undefined : positionAfter(after)
  return patchRule(place.owner, listing, stored.id, { ...rule, position }, listing.etag)
}
