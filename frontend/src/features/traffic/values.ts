import type { components } from '@/api/schema.gen'

/** Written out, or computed by an expression. */
export type Value = components['schemas']['RedirectTarget']

/** Some clients store the one that they do not use as an empty string. */
export const isComputed = ({ value, expression }: Value) => !value && expression !== undefined

export const textOf = (written: Value) => (isComputed(written) ? written.expression : written.value) ?? ''
