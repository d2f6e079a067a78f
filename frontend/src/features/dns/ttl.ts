export const AUTOMATIC_TTL = 1

const COMMON_TTLS = [AUTOMATIC_TTL, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14_400, 43_200, 86_400, 604_800]

export function ttlLabel(seconds: number): string {
  if (seconds === AUTOMATIC_TTL) return 'Auto'
  if (seconds % 86_400 === 0) return seconds === 86_400 ? '1 day' : `${seconds / 86_400} days`
  if (seconds % 3600 === 0) return `${seconds / 3600} hr`
  return seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`
}

/** Includes the record's own TTL, so that an edit never changes it in passing. */
export const ttlChoices = (own = AUTOMATIC_TTL) =>
  [...new Set([...COMMON_TTLS, own])]
    .sort((a, b) => a - b)
    .map((seconds) => ({ value: String(seconds), label: ttlLabel(seconds) }))
