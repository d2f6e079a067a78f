type Values = Record<string, unknown> | null

export interface Difference {
  field: string
  before?: string
  after?: string
  isChanged: boolean
}

function shown(value: unknown): string | undefined {
  if (value === undefined || value === null || value === '') return undefined
  if (typeof value === 'string') return value
  if (typeof value === 'boolean') return value ? 'yes' : 'no'
  if (typeof value !== 'object') return JSON.stringify(value)
  const parts = Array.isArray(value)
    ? value.map(shown)
    : Object.entries(value).map(([key, inner]) => `${key}: ${shown(inner) ?? 'none'}`)
  return parts.length > 0 ? parts.join('\n') : undefined
}

/** The fields that hold anything, with those that changed first. */
export function differences(before: Values, after: Values): Difference[] {
  return Object.keys({ ...before, ...after })
    .map((key) => ({
      field: key.replaceAll('_', ' '),
      before: shown(before?.[key]),
      after: shown(after?.[key]),
      isChanged: JSON.stringify(before?.[key]) !== JSON.stringify(after?.[key]),
    }))
    .filter((each) => each.before !== undefined || each.after !== undefined)
    .sort((a, b) => Number(b.isChanged) - Number(a.isChanged) || a.field.localeCompare(b.field))
}
