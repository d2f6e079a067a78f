/** Readers for a page's query string. What makes no sense is dropped, so that any link opens. */

export const textParam = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined)

export function pageParam(value: unknown): number | undefined {
  const page = Number(value)
  return Number.isInteger(page) && page > 1 && page <= 1_000_000 ? page : undefined
}

export const choiceParam = <Choice extends string>(value: unknown, choices: readonly Choice[]) =>
  choices.find((choice) => choice === value)

/** `since` and `until`: both, or neither. */
export function periodParams(params: Record<string, unknown>) {
  const [since = NaN, until = NaN] = [params.since, params.until].map((time) =>
    typeof time === 'string' && /^2\d{3}-/.test(time) ? Date.parse(time) : NaN,
  )
  const time = (milliseconds: number) => (since < until ? new Date(milliseconds).toISOString() : undefined)
  return { since: time(since), until: time(until) }
}
