import type { components } from '@/api/schema.gen'
import type { Tone } from '@/ui/Status'

type Schemas = components['schemas']

/** What a rule did to a request, or what became of the request in the end. */
export type Verdict = Schemas['SecurityEvent']['action'] | Schemas['Trace']['verdict']
export type Source = Schemas['SecurityEvent']['source']

export const verdicts: Record<Verdict, { tone: Tone; label: string }> = {
  block: { tone: 'bad', label: 'Blocked' },
  challenge: { tone: 'warning', label: 'Challenged' },
  js_challenge: { tone: 'warning', label: 'Challenged (JS)' },
  managed_challenge: { tone: 'warning', label: 'Challenged (managed)' },
  log: { tone: 'info', label: 'Logged' },
  skip: { tone: 'neutral', label: 'Skipped' },
  allow: { tone: 'good', label: 'Allowed' },
  bad_request: { tone: 'bad', label: 'Malformed' },
}

export const sources: Record<Source, string> = {
  operator: 'Operator’s rules',
  access_rule: 'IP access rules',
  custom_rule: 'Custom rules',
  security_level: 'Security level',
  rate_limit: 'Rate limits',
  managed_rule: 'Managed rules',
  work_budget: 'Work budget',
}

export const isVerdict = (word: string): word is Verdict => Object.hasOwn(verdicts, word)

type Action = Schemas['SecurityEvent']['action']

/** As they are charted and filtered. The three challenges are one page, so they count as one. */
export const outcomes: Record<
  Exclude<Action, 'js_challenge' | 'managed_challenge'>,
  { label: string; actions: Action[] }
> = {
  block: { label: 'Blocked', actions: ['block'] },
  challenge: { label: 'Challenged', actions: ['challenge', 'js_challenge', 'managed_challenge'] },
  log: { label: 'Logged', actions: ['log'] },
  skip: { label: 'Skipped', actions: ['skip'] },
  // By an access rule. Requests that no rule acts on are not counted.
  allow: { label: 'Allowlisted', actions: ['allow'] },
}
