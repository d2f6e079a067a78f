import { findField, listsFor, type Vocabulary } from './language'
import { type Token, tokenize } from './tokens'

export interface Suggestion {
  label: string
  detail?: string
  info?: string
  /** What is inserted, if that is more than the label. */
  apply?: string
}

const CONNECTIVES = ['not', 'and', 'xor', 'or', '!', '&&', '^^', '||']

/** What fits at the end of `text`, and where the word that it replaces begins. */
export function suggest(text: string, vocabulary: Vocabulary): { from: number; options: Suggestion[] } {
  const tokens = tokenize(text)
  const last = tokens.at(-1)
  const isWithin = last?.to === text.length
  if (isWithin && !/^[$A-Za-z_(]/.test(last.kind === 'string' ? '' : last.text)) return { from: last.to, options: [] }
  const typed = isWithin && last.kind !== 'symbol' ? tokens.pop() : undefined
  return { from: typed?.from ?? text.length, options: optionsAfter(tokens, vocabulary) }
}

function optionsAfter(tokens: Token[], vocabulary: Vocabulary): Suggestion[] {
  const [previous, subject] = [tokens.at(-1), tokens.at(-2)]
  const isInSet = tokens.findLast(({ text }) => text === '{' || text === '}')?.text === '{'
  if (isInSet) return []
  if (!previous || ['(', ',', ...CONNECTIVES].includes(previous.text)) return subjects(vocabulary)
  if (previous.text === 'in') {
    const type = findField(vocabulary, subject?.text ?? '')?.type
    const lists = type ? listsFor(vocabulary, type) : vocabulary.lists
    return lists.map(({ name, description }) => ({ label: `$${name}`, detail: description }))
  }
  const type = findField(vocabulary, previous.text)?.type
  const comparisons = vocabulary.comparisons.filter(({ types }) => !type || types.includes(type)).map(operator)
  const connectives = vocabulary.connectives.filter(({ name }) => name !== 'not').map(operator)
  if (type) return type === 'Boolean' ? connectives : comparisons
  if (previous.text === ']') return comparisons
  if (previous.text === ')') return [...connectives, ...comparisons]
  return previous.kind === 'keyword' && !['true', 'false'].includes(previous.text) ? [] : connectives
}

const operator = ({ name, description }: Vocabulary['comparisons'][number]) => ({
  label: name,
  detail: description,
  apply: `${name} `,
})

const subjects = ({ fields, functions, connectives }: Vocabulary) => [
  ...fields.map(({ name, type, description }) => ({ label: name, detail: type, info: description })),
  ...functions.map(({ name, signature, description }) => ({
    label: name,
    detail: signature.replace(name, ''),
    info: description,
    apply: `${name}(`,
  })),
  ...connectives.filter(({ name }) => name === 'not').map(operator),
]
