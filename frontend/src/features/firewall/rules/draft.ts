/** A rule while it is edited. It keeps the API's own shapes, so that what the form does not show is saved unchanged. */

import type { components } from '@/api/schema.gen'

import { MANAGED, type Phase, RATE_LIMITS } from '../phases'
import { EDGE } from './characteristics'

type Schemas = components['schemas']

export type Rule = Schemas['Rule']
export type RuleBody = Schemas['RuleInputRequest']
export type ActionParameters = Schemas['RuleActionParameters']
export type RateLimit = Schemas['RuleRatelimit']

export interface Draft extends Omit<RuleBody, 'action_parameters'> {
  /** By action, so that trying another one loses nothing. */
  parameters: Partial<Record<string, ActionParameters>>
}

const MAX_DESCRIPTION = 500

export function bodyOfRule(rule: Rule): RuleBody {
  const body: RuleBody & Partial<Rule> = { ...rule }
  delete body.version
  delete body.last_updated
  return body
}

export const copyOf = (rule: Rule): RuleBody => ({
  ...bodyOfRule(rule),
  id: undefined,
  ref: undefined,
  description: rule.description && Array.from(`Copy of ${rule.description}`).slice(0, MAX_DESCRIPTION).join(''),
})

export const blankRule = (phase: Phase): RuleBody => ({
  expression: '',
  action: phase === MANAGED ? 'skip' : 'block',
  enabled: true,
  ...(phase === RATE_LIMITS && {
    ratelimit: { characteristics: [EDGE, 'ip.src'], requests_per_period: 100, period: 60, mitigation_timeout: 60 },
  }),
})

export const draftOf = ({ action_parameters, ...rule }: RuleBody): Draft => ({
  ...rule,
  parameters: { [rule.action]: action_parameters },
})

export function bodyOf({ parameters, logging, ...draft }: Draft): RuleBody {
  const own = parameters[draft.action]
  return {
    ...draft,
    action_parameters: own && Object.values<unknown>({ ...own }).some((value) => value !== undefined) ? own : undefined,
    // Only a skip can go without an event.
    logging: draft.action === 'skip' || logging?.enabled ? logging : undefined,
  }
}

/** The rules as they will be. `after` is the id of the rule before this one, or empty for the first place. */
export function withRule(rules: Rule[], rule: RuleBody, after: string): RuleBody[] {
  const others = rules.filter(({ id }) => id !== rule.id).map(bodyOfRule)
  return others.toSpliced(others.findIndex(({ id }) => id === after) + 1, 0, rule)
}

/** By a neighbour rather than a number, which would mean another place if somebody else has added a rule. */
export const positionAfter = (after: string) => (after === '' ? { before: '' } : { after })

/** The id of the rule that this one follows once it is at `index`. */
export const predecessorAt = (rules: Rule[], id: string | undefined, index: number) =>
  rules.filter((rule) => rule.id !== id)[index - 1]?.id ?? ''

/** Adds an item to a list or takes it out. An empty list is left out. */
export function toggled<Item>(items: Item[] | undefined, item: Item, isIn: boolean) {
  const rest = [...(items ?? []).filter((each) => each !== item), ...(isIn ? [item] : [])]
  return rest.length > 0 ? rest : undefined
}
