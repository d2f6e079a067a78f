import type { components } from '@/api/schema.gen'
import { count, moment, number } from '@/ui/format'

export type DraftRule = components['schemas']['RuleInputRequest']
export type Replay = components['schemas']['WhatIf']

export function ruleName(rules: DraftRule[], position: number) {
  const description = rules[position]?.description
  return description ? `“${description}”` : `rule ${position + 1}`
}

/** Never rounded to none or to all, which would hide the exceptions that matter most here. */
export function share(part: number, whole: number) {
  const percent = (100 * part) / whole
  if (percent > 0 && percent < 1) return 'under 1%'
  return percent > 99 && percent < 100 ? 'over 99%' : `${Math.round(percent)}%`
}

export function headline({ replayed, changed }: Pick<Replay, 'replayed' | 'changed'>) {
  if (changed === 0) return `No verdict would change among ${count(replayed, 'replayed request')}`
  return `${number(changed)} of ${count(replayed, 'replayed request')} would get another verdict (${share(changed, replayed)})`
}

export function coverage({ replayed, changed, sample }: Pick<Replay, 'replayed' | 'changed' | 'sample'>) {
  const { since, until, stands_for, changed_stands_for } = sample
  const times = [...new Set([since, until].flatMap((time) => (time ? moment(new Date(time)) : [])))]
  const when = times.length > 1 ? `between ${times.join(' and ')}` : `on ${times.join('')}`
  if (stands_for <= replayed) return `They arrived ${when}.`
  const estimate = changed > 0 ? `, of which about ${number(changed_stands_for)} would change` : ''
  return `They are a sample of ${count(stands_for, 'request')} that arrived ${when}${estimate}.`
}

/** One visitor's repeated request would otherwise fill the list with lines that read the same. */
export function distinct(examples: Replay['examples']) {
  const lines = examples.map(
    (example) => [JSON.stringify({ ...example, ray_id: '', occurred_at: '' }), example] as const,
  )
  return [...new Map(lines).values()]
}
