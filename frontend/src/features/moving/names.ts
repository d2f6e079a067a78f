import { number } from '@/ui/format'

const SHOWN = 3

export function someNames(names: string[], total: number) {
  const shown = names.slice(0, SHOWN)
  const rest = total - shown.length
  return new Intl.ListFormat('en').format(rest > 0 ? [...shown, `${number(rest)} more`] : shown)
}
