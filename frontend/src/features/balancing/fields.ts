/** Props that tie an input to one field of a draft, and to the API's complaint about it. */

import type { ChangeEvent } from 'react'

import type { FormErrors } from '@/api/errors'
import { verbatim } from '@/ui/inputs'

type KeysWith<Draft, Value> = { [Key in keyof Draft & string]: Draft[Key] extends Value ? Key : never }[keyof Draft &
  string]

/** `pointer` is where `draft` lies in the request's body. */
export function fieldsOf<Draft>(draft: Draft, onChange: (draft: Draft) => void, errors: FormErrors, pointer = '') {
  const set = (key: string, value: unknown) => onChange({ ...draft, [key]: value })
  const errorAt = (key: string) => errors.fields[`${pointer}/${key}`]
  return {
    text: (key: KeysWith<Draft, string>) => ({
      ...verbatim,
      value: String(draft[key]),
      error: errorAt(key),
      onChange: (event: ChangeEvent<HTMLInputElement>) => set(key, event.currentTarget.value),
    }),
    number: (key: KeysWith<Draft, number>, zero?: string) => ({
      ...numberProps(Number(draft[key]), (value) => set(key, value), zero),
      error: errorAt(key),
    }),
    flag: (key: KeysWith<Draft, boolean>) => ({
      checked: Boolean(draft[key]),
      error: errorAt(key),
      onChange: () => set(key, !draft[key]),
    }),
    choice: (key: KeysWith<Draft, string>, labels: Record<string, string>) => ({
      data: Object.entries(labels).map(([value, label]) => ({ value, label })),
      value: String(draft[key]),
      error: errorAt(key),
      onChange: (event: ChangeEvent<HTMLSelectElement>) => set(key, event.currentTarget.value),
    }),
  }
}

/** The input keeps its own text, so that "0." can be typed. With `zero`, an empty one is 0 and shows those words. */
export const numberProps = (value: number, onChange: (value: number) => void, zero?: string) => ({
  type: 'number',
  min: 0,
  step: 'any',
  required: zero === undefined,
  withAsterisk: false,
  placeholder: zero,
  defaultValue: zero !== undefined && value === 0 ? '' : value,
  onChange: (event: ChangeEvent<HTMLInputElement>) => onChange(Number(event.currentTarget.value)),
})

export const pointersTo = (parent: string, ...keys: string[]) => keys.map((key) => `${parent}/${key}`)
