import type { RuleName, SecurityEvent } from './queries'
import { sources, verdicts } from './verdicts'

export function nameOfRule(rule: RuleName | null) {
  if (!rule) return 'A deleted rule'
  if (rule.number !== null) return `${rule.number}: ${rule.description}`
  return rule.description || 'A rule without a name'
}

export const causeOf = ({ rule, rule_id, source }: SecurityEvent) => (rule_id ? nameOfRule(rule) : sources[source])

/** That a score was exceeded says little, so the rule that added most to it speaks for the event. */
export function gistOf(event: SecurityEvent) {
  const [top, ...rest] = event.matches.filter(({ rule }) => rule).sort((a, b) => b.score - a.score)
  if (event.threshold === 0 || !top) return causeOf(event)
  return nameOfRule(top.rule) + (rest.length > 0 ? `, and ${rest.length} more` : '')
}

export const lookOf = ({ action, passage }: SecurityEvent) =>
  passage ? ({ tone: 'good', label: 'Challenge passed' } as const) : verdicts[action]

const regions = new Intl.DisplayNames('en', { type: 'region' })

export const countryName = (code: string) => (/^[A-Z]{2}$/.test(code) ? (regions.of(code) ?? code) : code)
