/** A value, cut where it differs from its counterpart. */
export interface Marked {
  head: string
  differing: string
  tail: string
}

/** How much of what both sides share is shown on either side of the difference. */
const CONTEXT = 120

export function shown(value: unknown): string {
  if (value === null || value === undefined) return ''
  if (typeof value === 'string') return value
  if (typeof value === 'boolean') return value ? 'yes' : 'no'
  return Array.isArray(value) ? value.map(shown).join('\n') : JSON.stringify(value)
}

// Whole words, addresses and numbers, because a mark on one digit is easily missed.
const words = (text: string) => text.match(/[\p{L}\p{N}._:-]+|[^]/gu) ?? []

/** Marks all from the first word that differs to the last. Only what is the same on both sides is ever left out. */
export function marks(before: string, after: string): [Marked, Marked] {
  const [old, fresh] = [words(before), words(after)]
  const most = Math.min(old.length, fresh.length)
  let start = 0
  while (start < most && old[start] === fresh[start]) start++
  let end = 0
  while (start + end < most && old.at(-1 - end) === fresh.at(-1 - end)) end++
  const head = old.slice(0, start).join('')
  const tail = old.slice(old.length - end).join('')
  const mark = (side: string[]) => ({
    head: head.length > CONTEXT ? `…${head.slice(-CONTEXT)}` : head,
    differing: side.slice(start, side.length - end).join(''),
    tail: tail.length > CONTEXT ? `${tail.slice(0, CONTEXT)}…` : tail,
  })
  return [mark(old), mark(fresh)]
}
