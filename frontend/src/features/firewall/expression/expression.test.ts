import { describe, expect, test } from 'vitest'

import { suggest } from './completion'
import { blank, isUnfinished, MAP, PATH, withField } from './conditions'
import { type Condition, type Field, remarksOf, type Vocabulary } from './language'
import { print } from './printing'
import { tokenize } from './tokens'

const field = (name: string, type: Field['type']): Field => ({
  name,
  type,
  description: '',
  aliases: [],
  is_of_response: false,
})
const operator = (name: string, ...types: Field['type'][]) => ({ name, types, symbol: '', description: '' })

const headers = field('http.request.headers', MAP)
const ssl = field('ssl', 'Boolean')
const vocabulary: Vocabulary = {
  fields: [field('ip.src', 'IP address'), field(PATH, 'String'), headers, ssl],
  functions: [{ name: 'lower', signature: 'lower(text)', type: 'String', description: '' }],
  comparisons: [operator('eq', 'String', 'IP address'), operator('contains', 'String')],
  connectives: [operator('not'), operator('and'), operator('or')],
  lists: [
    { name: 'offices', kind: 'ip', description: '' },
    { name: 'shops', kind: 'hostname', description: '' },
  ],
  knows_countries: true,
  knows_as_numbers: true,
}

describe('printing', () => {
  test.each<[Partial<Condition>, string]>([
    [{ values: ['a"b\\'] }, String.raw`${PATH} eq "a\"b\\"`],
    [{ operator: 'matches', values: ['\\d"#['] }, String.raw`${PATH} matches r##"\d"#["##`],
    [{ operator: 'ends_with', negated: true, values: ['.php', 'unused'] }, `not ends_with(${PATH}, ".php")`],
    [{ field: 'ip.src', operator: 'in', values: ['::1', '10.0.0.0/8'] }, 'ip.src in {::1 10.0.0.0/8}'],
    [{ field: 'ip.src', values: [' ::1 '] }, 'ip.src eq ::1'],
    [{ field: 'ip.src', values: ['::1 or true'] }, 'ip.src eq "::1 or true"'],
    [{ field: 'ip.src', operator: 'in_list', values: ['offices'] }, 'ip.src in $offices'],
    [{ field: headers.name, key: 'x-"', values: ['1'] }, String.raw`any(${headers.name}["x-\""][*] eq "1")`],
    [{ field: 'ssl', operator: 'is_true', negated: true }, 'not ssl'],
  ])('%j', (condition, text) => {
    expect(print([[{ ...blank(PATH), ...condition }]], vocabulary).text).toBe(text)
  })

  test('groups are bracketed, and each condition’s end is known', () => {
    const one = withField(blank(PATH), ssl)
    expect(print([[one, one], [one]], vocabulary)).toEqual({ text: '(ssl and ssl) or ssl', ends: [[4, 12], [20]] })
    expect(print([[]], vocabulary).text).toBe('true')
  })
})

test('a value may be left empty only where that does not match everything', () => {
  const agent = blank('http.user_agent')
  expect(isUnfinished(agent, 'String')).toBe(false)
  expect(isUnfinished({ ...agent, operator: 'contains' }, 'String')).toBe(true)
  expect(isUnfinished(blank(PATH), 'String')).toBe(true)
  expect(isUnfinished(withField(agent, headers), MAP)).toBe(true)
})

test('another field keeps the value, and the operator if it can', () => {
  const condition: Condition = { ...blank(PATH), operator: 'contains', negated: true, values: ['x'] }
  expect(withField(condition, headers)).toEqual({ ...condition, field: headers.name, key: '' })
  expect(withField(condition, field('ip.src', 'IP address'))).toMatchObject({
    operator: 'eq',
    negated: false,
    values: ['x'],
  })
})

test('keywords within strings and names are not coloured as keywords', () => {
  const tokens = tokenize('not lower(order.id) in {r#"a" or"# fe80::/10} || $x "and')
  expect(tokens.map(({ kind }) => kind).join(' ')).toBe(
    'keyword function symbol field symbol keyword symbol string number symbol keyword list string',
  )
})

test.each([
  ['ssl and (lo', 9, ['ip.src', PATH, headers.name, 'ssl', 'lower', 'not']],
  ['ip.src e', 7, ['eq']],
  ['ip.src in $', 10, ['$offices']],
  ['ssl ', 4, ['and', 'or']],
  ['ip.src eq ::1 a', 14, ['and', 'or']],
  ['ip.src in {::1 ', 15, []],
  [`${PATH} eq "ip`, PATH.length + 7, []],
])('completes %j', (text, from, labels) => {
  const suggested = suggest(text, vocabulary)
  expect([suggested.from, suggested.options.map(({ label }) => label)]).toEqual([from, labels])
})

test('a remark after an emoji marks the right characters', () => {
  const text = '"🧵" oops'
  const error = { line: 1, column: 5, offset: 4, length: 4, cause: '' }
  const [remark] = remarksOf(text, { error, warnings: [], groups: null })
  expect(text.slice(remark?.from, remark?.to)).toBe('oops')
})
