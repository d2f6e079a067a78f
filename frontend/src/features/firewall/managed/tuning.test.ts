import { expect, test } from 'vitest'

import {
  actionOf,
  countStopping,
  isRunning,
  levelOf,
  type ManagedRule,
  type Overrides,
  SCORE_RULE,
  withAction,
  withCategory,
  withLevel,
  withRule,
  withThreshold,
} from './tuning'

const php: ManagedRule = {
  id: 'php',
  number: 1,
  description: '',
  categories: ['paranoia-level-3', 'language-php'],
  score: 5,
  enabled: false,
}

test('a level switches on those beneath it, and going back leaves nothing', () => {
  const third = withLevel({}, 3)
  expect(third.categories?.map(({ category }) => category)).toEqual(['paranoia-level-2', 'paranoia-level-3'])
  expect([levelOf(third), isRunning(third, php), isRunning(withLevel(third, 2), php)]).toEqual([3, true, false])
  expect(withLevel(third, 1)).toEqual({})
})

test('raising the level does not bring back a category that is off, but a rule’s own switch does', () => {
  const overrides = withLevel(withCategory({}, 'language-php', { enabled: false }), 4)
  expect(isRunning(overrides, php)).toBe(false)
  expect(isRunning(withRule(overrides, php.id, { enabled: true }), php)).toBe(true)
})

test('blocking ends logging wherever it was set, and keeps the other overrides', () => {
  const own = { id: 'php', action: 'log', sensitivity_level: 'default' } as const
  const logging: Overrides = { action: 'log', rules: [{ id: SCORE_RULE, action: 'log', score_threshold: 25 }, own] }
  const blocking = withAction(logging, 'block')
  expect(actionOf(blocking)).toBe('block')
  expect(blocking).toEqual({ rules: [{ id: SCORE_RULE, score_threshold: 25 }, own] })
  expect(withThreshold(blocking, 5)).toEqual({ rules: [own] })
})

test('overrides that stop requests while the set logs are counted', () => {
  const rules: Overrides['rules'] = [
    { id: 'a', action: 'block' },
    { id: 'b', action: 'block', enabled: false },
    { id: 'c', action: 'log' },
  ]
  expect(countStopping({ action: 'log', rules, categories: [{ category: 'x', action: 'challenge' }] })).toBe(2)
})
