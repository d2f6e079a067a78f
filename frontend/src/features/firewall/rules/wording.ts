import { count, list, number } from '@/ui/format'
import type { StatusLook } from '@/ui/Status'

import {
  BULK_REDIRECTS,
  CACHE_RULES,
  CUSTOM,
  MANAGED,
  type Phase,
  RATE_LIMITS,
  REDIRECTS,
  REQUEST_HEADERS,
  RESPONSE_HEADERS,
  REWRITES,
} from '../phases'
import { kinds, readCharacteristics } from './characteristics'
import type { ActionParameters, RateLimit, RuleBody } from './draft'

export const nouns: Record<Phase, string> = {
  [CUSTOM]: 'rule',
  [RATE_LIMITS]: 'rate limit',
  [MANAGED]: 'exception',
  [REDIRECTS]: 'redirect',
  [BULK_REDIRECTS]: 'rule',
  [REWRITES]: 'rewrite',
  [REQUEST_HEADERS]: 'header rule',
  [RESPONSE_HEADERS]: 'header rule',
  [CACHE_RULES]: 'cache rule',
}

export const nameOf = ({ description = '' }: Pick<RuleBody, 'description'>, index: number) =>
  description.trim() || `Rule ${index + 1}`

/** For a receipt, in which a number might be the rule's old place or its new one. */
export const mention = ({ description = '' }: Pick<RuleBody, 'description'>, noun: string) =>
  description.trim() ? `“${description.trim()}”` : `the ${noun}`

/** The API has three words for the one challenge. */
export const isChallenge = (action: string) => ['challenge', 'js_challenge', 'managed_challenge'].includes(action)

const looks: Record<string, StatusLook> = {
  block: { tone: 'bad', label: 'Block' },
  log: { tone: 'info', label: 'Log' },
  skip: { tone: 'neutral', label: 'Skip' },
  execute: { tone: 'good', label: 'Run' },
}

export const lookOf = (action: string): StatusLook =>
  isChallenge(action) ? { tone: 'warning', label: 'Challenge' } : (looks[action] ?? { tone: 'neutral', label: action })

export function duration(seconds: number) {
  const units = [
    ['day', 86_400],
    ['hour', 3600],
    ['minute', 60],
  ] as const
  const [unit, size] = units.find(([, each]) => seconds % each === 0) ?? ['second', 1]
  return count(seconds / size, unit)
}

export function describeLimit(limit: RateLimit) {
  const { requests_per_period: requests, score_per_period: score, period, mitigation_timeout: timeout } = limit
  const amount = score ? `a score of ${number(score)}` : count(requests ?? 0, 'request')
  const keys = readCharacteristics(limit.characteristics).map(({ kind, key }) =>
    `${kinds[kind]?.noun ?? kind} ${key}`.trim(),
  )
  const whose = keys.length > 0 ? `for each ${list(keys)}` : 'for all visitors together'
  return `Over ${amount} in ${duration(period)}, ${whose}${timeout ? `. Lasts ${duration(timeout)}` : ''}.`
}

export const skipsPhase = ({ phases, products }: ActionParameters, phase: typeof RATE_LIMITS | typeof MANAGED) =>
  !!phases?.includes(phase) || !!products?.includes(productOf[phase])

/** The API's older name for skipping the same. */
export const productOf = { [RATE_LIMITS]: 'rateLimit', [MANAGED]: 'waf' } as const

export function describeSkip(parameters: ActionParameters) {
  const { ruleset, phase, products, rulesets = [], rules = {}, fields = [] } = parameters
  const named = Object.values(rules).flat().length
  const some = [
    ...(rulesets.length > 0 ? [count(rulesets.length, 'managed set')] : []),
    ...(named > 0 ? [count(named, 'managed rule')] : []),
  ]
  const parts = [
    (ruleset ?? phase) && 'the remaining rules',
    products?.includes('securityLevel') && 'the security level',
    skipsPhase(parameters, RATE_LIMITS) && 'rate limits',
    skipsPhase(parameters, MANAGED) && 'all managed rules',
    some.length > 0 && list(some) + (fields.length > 0 ? ` for ${list(fields)}` : ''),
  ]
  return `Skips ${list(parts.filter((part) => typeof part === 'string'))}.`
}
