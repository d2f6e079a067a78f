/** Reads and changes the overrides of a managed set. What a change does not concern stays as it was. */

import type { components } from '@/api/schema.gen'

type Schemas = components['schemas']

export type ManagedSet = Schemas['ManagedSet']
export type ManagedRule = Schemas['ManagedRule']
export type Overrides = Schemas['Overrides']
export type Override = Pick<Overrides, 'enabled' | 'action'>
export type Action = NonNullable<Override['action']>

export const OWASP = '4814384a9e5d4991b9815dcfc25d2f1f'
/** The rule that judges the anomaly score. Its override carries the threshold. */
export const SCORE_RULE = '6179ae15870a4bb7b2d480d4843b323c'
export const DEFAULT_THRESHOLD = 5

const HIGHER_LEVELS = [2, 3, 4]
const categoryOf = (level: number) => `paranoia-level-${level}`
export const isLevel = (category: string) => category.startsWith('paranoia-level-')

const saysAnything = (entry: object) =>
  Object.entries(entry).some(([name, value]) => !['id', 'category'].includes(name) && value !== undefined)

function tidy<Entry extends object>(entries: Entry[]) {
  const kept = entries.filter(saysAnything)
  return kept.length > 0 ? kept : undefined
}

/** Of several, the later wins. */
const merged = (overrides: (Override | undefined)[]): Override => ({
  enabled: overrides.findLast((each) => each?.enabled !== undefined)?.enabled,
  action: overrides.findLast((each) => each?.action)?.action,
})

export const ofRule = ({ rules }: Overrides, id: string) => rules?.find((each) => each.id === id)

export const ofCategory = ({ categories = [] }: Overrides, category: string) =>
  merged(categories.filter((each) => each.category === category))

export function withRule(overrides: Overrides, id: string, changes: Override & { score_threshold?: number }) {
  const { rules = [] } = overrides
  const all = ofRule(overrides, id) ? rules : [...rules, { id }]
  return { ...overrides, rules: tidy(all.map((each) => (each.id === id ? { ...each, ...changes } : each))) }
}

/** A level goes first, so that switching one on leaves off the categories that are off. */
export function withCategory(overrides: Overrides, category: string, changes: Override): Overrides {
  const { categories = [] } = overrides
  const isNew = !categories.some((each) => each.category === category)
  const all = isNew ? categories.toSpliced(isLevel(category) ? 0 : categories.length, 0, { category }) : categories
  return {
    ...overrides,
    categories: tidy(all.map((each) => (each.category === category ? { ...each, ...changes } : each))),
  }
}

export const levelOf = (overrides: Overrides) =>
  HIGHER_LEVELS.findLast((level) => ofCategory(overrides, categoryOf(level)).enabled) ?? 1

export const withLevel = (overrides: Overrides, wanted: number) =>
  HIGHER_LEVELS.reduceRight(
    (changed, level) => withCategory(changed, categoryOf(level), { enabled: level <= wanted || undefined }),
    overrides,
  )

export const thresholdOf = (overrides: Overrides) => ofRule(overrides, SCORE_RULE)?.score_threshold ?? DEFAULT_THRESHOLD

export const withThreshold = (overrides: Overrides, threshold: number) =>
  withRule(overrides, SCORE_RULE, { score_threshold: threshold === DEFAULT_THRESHOLD ? undefined : threshold })

/** What becomes of a request that the set finds fault with. */
export const actionOf = (overrides: Overrides): Action =>
  ofRule(overrides, SCORE_RULE)?.action ?? overrides.action ?? 'block'

export const withAction = (overrides: Overrides, action: Action): Overrides => ({
  ...withRule(overrides, SCORE_RULE, { action: undefined }),
  action: action === 'block' ? undefined : action,
})

/** What holds for a rule but for its own override, as the edge works it out. Without an action it adds to the score. */
export function inherited(overrides: Overrides, rule: ManagedRule) {
  const { enabled, action } = merged(
    overrides.categories?.filter(({ category }) => rule.categories.includes(category)) ?? [],
  )
  return {
    enabled: enabled ?? (rule.enabled && overrides.enabled !== false),
    action: action ?? (rule.score > 0 ? undefined : (overrides.action ?? 'block')),
  }
}

export const isRunning = (overrides: Overrides, rule: ManagedRule) =>
  ofRule(overrides, rule.id)?.enabled ?? inherited(overrides, rule).enabled

/** Those that stop requests even while the set only logs. */
export const countStopping = ({ rules = [], categories = [] }: Overrides) =>
  [...rules.filter(({ id }) => id !== SCORE_RULE), ...categories].filter(
    ({ action, enabled }) => action && action !== 'log' && enabled !== false,
  ).length

export const rulesOf = (set: ManagedSet) => set.rules.filter(({ id }) => id !== SCORE_RULE)
