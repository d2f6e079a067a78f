import { ApiError } from '@/api/errors'

/** For values that have no spaces in them, which people also part with those. */
export const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean)

/** The API names an item of a list by its position. Beside a text of many lines, the item itself says more. */
export function refusalOf(error: Error | null, sent: readonly string[] = []) {
  if (!(error instanceof ApiError)) return error?.message
  return error.problems
    .map(({ message }) => {
      const [, position, cause = message] = /^[a-z_.]+(?:\.(\d+))?: (.*)$/s.exec(message) ?? []
      const item = sent[Number(position)]
      return item === undefined || cause.split(/[\s']/).includes(item) ? cause : `${item}: ${cause}`
    })
    .join(' ')
}
