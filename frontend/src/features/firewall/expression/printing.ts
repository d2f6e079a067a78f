/** From the builder's conditions to text. The API does the way back. */

import { type Condition, findField, type Language } from './language'

export const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&')}"`

/** A raw string needs no escapes, so a pattern reads as it was typed. */
function raw(text: string) {
  let hashes = ''
  while (text.includes(`"${hashes}`)) hashes += '#'
  return `r${hashes}"${text}"${hashes}`
}

/** What is not one word is quoted, so that the API refuses it instead of reading it as more of the expression. */
const word = (text: string) => (/^[\w:./%-]+$/.test(text.trim()) ? text.trim() : quoted(text))

function printTest(subject: string, { operator, values }: Condition, isText: boolean) {
  const [first = ''] = values
  const literal = isText ? quoted : word
  switch (operator) {
    case 'is_true':
      return subject
    case 'in':
      return `${subject} in {${values.map(literal).join(' ')}}`
    case 'in_list':
      return `${subject} in $${word(first)}`
    case 'matches':
      return `${subject} matches ${raw(first)}`
    case 'starts_with':
    case 'ends_with':
      return `${operator}(${subject}, ${quoted(first)})`
    default:
      return `${subject} ${operator} ${literal(first)}`
  }
}

function printCondition(condition: Condition, language: Language) {
  const { field, key, negated } = condition
  const test =
    key === null
      ? printTest(field, condition, findField(language, field)?.type === 'String')
      : `any(${printTest(`${field}[${quoted(key)}][*]`, condition, true)})`
  return negated ? `not ${test}` : test
}

/** With the index at which each condition ends, by which a remark finds its row. */
export function print(groups: Condition[][], language: Language) {
  let text = ''
  const ends = groups.map((group, index) => {
    const isBracketed = groups.length > 1 && group.length > 1
    text += (index > 0 ? ' or ' : '') + (isBracketed ? '(' : '')
    const own = group.map((condition, place) => {
      text += (place > 0 ? ' and ' : '') + printCondition(condition, language)
      return text.length
    })
    if (isBracketed) text += ')'
    return own
  })
  return { text: text || 'true', ends }
}
