import type { components } from '@/api/schema.gen'

type Schemas = components['schemas']

export type Condition = Schemas['ExpressionCondition']
export type Field = Schemas['LanguageField']
export type Language = Schemas['Language']
export type Purpose = 'rule' | 'counting'

/** What an expression can name. */
export interface Vocabulary extends Language {
  lists: Pick<Schemas['RuleList'], 'name' | 'kind' | 'description'>[]
}

/** An error or a warning. Its ends are indexes into the JavaScript string. */
export interface Remark {
  severity: 'error' | 'warning'
  from: number
  to: number
  line: number
  column: number
  cause: string
}

/** The API counts code points, of which some take two places here. */
export function remarksOf(text: string, { error, warnings }: Schemas['ExpressionCheck']): Remark[] {
  const characters = Array.from(text)
  const indexOf = (offset: number) => characters.slice(0, offset).join('').length
  const remark = (severity: Remark['severity'], { offset, length, ...rest }: Schemas['ExpressionRemark']) => ({
    ...rest,
    severity,
    from: indexOf(offset),
    to: indexOf(offset + length),
  })
  return [...(error ? [remark('error', error)] : []), ...warnings.map((warning) => remark('warning', warning))]
}

export const findField = ({ fields }: Language, spelling: string) =>
  fields.find(({ name, aliases }) => name === spelling || aliases.includes(spelling))

const listKinds: Partial<Record<Field['type'], string>> = {
  'IP address': 'ip',
  Integer: 'asn',
  String: 'hostname',
  'Map<Array<String>>': 'hostname',
}

export const listsFor = ({ lists }: Vocabulary, type: Field['type']) =>
  lists.filter(({ kind }) => kind === listKinds[type])
