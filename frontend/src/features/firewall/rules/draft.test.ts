import { expect, test } from 'vitest'

import { OTHER, printCharacteristic, readCharacteristic } from './characteristics'
import { bodyOf, bodyOfRule, copyOf, draftOf, predecessorAt, type Rule, withRule } from './draft'
import { describeLimit, describeSkip } from './wording'

const rule = (id: string, more: Partial<Rule> = {}): Rule => ({
  id,
  ref: id,
  version: '3',
  last_updated: '2026-01-01T00:00:00Z',
  description: id,
  enabled: true,
  expression: 'ssl',
  action: 'log',
  ...more,
})

const skip = rule('a', { action: 'skip', action_parameters: { products: ['bic', 'waf'] }, logging: { enabled: false } })

test('an untouched draft is the rule, with the fields that a later API may add', () => {
  const body = bodyOfRule({ ...skip, ...{ schedule: 'nights' } })
  expect(bodyOf(draftOf(body))).toEqual({ ...skip, schedule: 'nights', version: undefined, last_updated: undefined })
})

test('another action is saved without the options of the first', () => {
  const body = bodyOf({ ...draftOf(bodyOfRule(skip)), action: 'block' })
  expect([body.action_parameters, body.logging]).toEqual([undefined, undefined])
})

test('a copy has neither the id nor the ref, by which it would replace the original', () => {
  const { id, ref, description } = copyOf(skip)
  expect([id, ref, description]).toEqual([undefined, undefined, 'Copy of a'])
})

test('a rule moved to any index ends up there', () => {
  const rules = ['a', 'b', 'c'].map((id) => rule(id))
  for (const moved of rules) {
    for (const index of rules.keys()) {
      const ids = withRule(rules, moved, predecessorAt(rules, moved.id, index)).map(({ id }) => id)
      expect([ids.length, ids[index]]).toEqual([3, moved.id])
    }
  }
})

test.each([
  ['ip.src', 'ip.src'],
  ['http.request.cookies["SID"]', 'http.request.cookies'],
  ['http.request.cookies', OTHER],
  ['lower(http.user_agent)', OTHER],
  ['constructor', OTHER],
])('the characteristic %s survives the form', (text, kind) => {
  expect(readCharacteristic(text).kind).toBe(kind)
  expect(printCharacteristic(readCharacteristic(text))).toBe(text)
})

test('limits and skips are put into words', () => {
  expect(
    describeLimit({ characteristics: ['cf.colo.id'], period: 90, score_per_period: 1000, mitigation_timeout: 7200 }),
  ).toBe('Over a score of 1,000 in 90 seconds, for all visitors together. Lasts 2 hours.')
  expect(describeSkip({ products: ['rateLimit'], rules: { set: ['a', 'b'] }, fields: ['ARGS:q'] })).toBe(
    'Skips rate limits and 2 managed rules for ARGS:q.',
  )
})
