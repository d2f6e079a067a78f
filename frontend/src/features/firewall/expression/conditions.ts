/** What the builder offers for a condition, and how one changes. */

import type { Condition, Field } from './language'

export const PATH = 'http.request.uri.path'
export const MAP = 'Map<Array<String>>'

/** The fields that most rules need, by the names that people have for them. */
export const commonFields: Record<string, { label: string; example?: string }> = {
  'ip.src': { label: 'IP address', example: '192.0.2.1' },
  'ip.src.country': { label: 'Country', example: 'DE' },
  'ip.src.continent': { label: 'Continent', example: 'EU' },
  'ip.src.asnum': { label: 'AS number', example: '64496' },
  'http.host': { label: 'Hostname', example: 'www.example.com' },
  [PATH]: { label: 'Path', example: '/login' },
  'http.request.uri.query': { label: 'Query string', example: 'page=2' },
  'http.request.uri.args': { label: 'Query argument' },
  'http.request.uri.path.extension': { label: 'File extension', example: 'php' },
  'http.request.method': { label: 'Method', example: 'POST' },
  'http.user_agent': { label: 'User agent' },
  'http.referer': { label: 'Referer' },
  'http.request.headers': { label: 'Header' },
  'http.request.cookies': { label: 'Cookie' },
  'http.request.body.raw': { label: 'Body' },
  'http.request.body.size': { label: 'Body size in bytes' },
  'cf.threat_score': { label: 'Threat score', example: '0 to 100' },
  ssl: { label: 'HTTPS' },
  'cf.tls_client_auth.cert_verified': { label: 'Valid client certificate' },
  'http.response.code': { label: 'Response status', example: '401' },
}

type Operator = Condition['operator']

const phrases: Record<Operator, [plain: string, negated: string]> = {
  eq: ['equals', 'is not'],
  ne: ['does not equal', 'does not differ from'],
  lt: ['is less than', 'is not less than'],
  le: ['is at most', 'is not at most'],
  gt: ['is greater than', 'is not greater than'],
  ge: ['is at least', 'is not at least'],
  contains: ['contains', 'does not contain'],
  starts_with: ['starts with', 'does not start with'],
  ends_with: ['ends with', 'does not end with'],
  wildcard: ['matches wildcard', 'does not match wildcard'],
  'strict wildcard': ['matches strict wildcard', 'does not match strict wildcard'],
  matches: ['matches regex', 'does not match regex'],
  bitwise_and: ['shares a bit with', 'shares no bit with'],
  in: ['is one of', 'is none of'],
  in_list: ['is in list', 'is not in list'],
  is_true: ['is true', 'is false'],
}

export type Test = Pick<Condition, 'operator' | 'negated'>

export const phraseOf = ({ operator, negated }: Test) => phrases[operator][negated ? 1 : 0]

const plain = (...operators: Operator[]) => operators.map((operator) => ({ operator, negated: false }))
const bothWays = (...operators: Operator[]) => plain(...operators).flatMap((test) => [test, { ...test, negated: true }])

const ofText = bothWays('contains', 'starts_with', 'ends_with', 'wildcard', 'matches', 'in', 'in_list')

const testsByType: Partial<Record<Field['type'], Test[]>> = {
  String: [...plain('eq', 'ne'), ...ofText],
  // With `ne`, a request that lacks the header would not match, which few would expect.
  [MAP]: [...bothWays('eq'), ...ofText],
  Integer: [...plain('eq', 'ne', 'lt', 'le', 'gt', 'ge'), ...bothWays('in', 'in_list')],
  'IP address': [...plain('eq', 'ne'), ...bothWays('in', 'in_list')],
  Boolean: bothWays('is_true'),
}

/** Empty for a field that only text can use, such as an array. */
export const testsFor = ({ type }: Pick<Field, 'type'>) => testsByType[type] ?? []

export const isSameTest = (one: Test, other: Test) => phraseOf(one) === phraseOf(other)

export const blank = (field: string): Condition => ({ field, key: null, operator: 'eq', negated: false, values: [] })

/** Values that the new test does not use stay, for whoever changes their mind. */
export const withTest = (condition: Condition, test: Test): Condition => ({
  ...condition,
  ...test,
  values: condition.values.filter((value) => value !== ''),
})

export function withField(condition: Condition, field: Pick<Field, 'name' | 'type'>): Condition {
  const tests = testsFor(field)
  const test = tests.find((each) => isSameTest(each, condition)) ?? tests[0]
  return { ...condition, ...test, field: field.name, key: field.type === MAP ? (condition.key ?? '') : null }
}

/** A header can be empty. But every text contains the empty one, so a forgotten value would match every request. */
export const mayBeEmpty = ({ operator, field }: Condition, type: Field['type']) =>
  ['eq', 'ne'].includes(operator) && ['String', MAP].includes(type) && field !== PATH

export const isUnfinished = (condition: Condition, type: Field['type']) =>
  condition.key === '' || (condition.operator !== 'is_true' && !condition.values[0] && !mayBeEmpty(condition, type))
