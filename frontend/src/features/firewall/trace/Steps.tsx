import { Anchor, Group, Stack, Text } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Fragment } from 'react'

import type { components } from '@/api/schema.gen'
import { count } from '@/ui/format'
import { Notice } from '@/ui/Notice'
import { Status, type StatusLook } from '@/ui/Status'

import { Matches } from '../events/Matches'
import { isVerdict, sources, verdicts } from '../events/verdicts'
import { VisitorText } from '../events/VisitorText'
import { ExpressionText } from '../expression/ExpressionText'
import { CUSTOM, MANAGED, RATE_LIMITS } from '../phases'
import classes from './Trace.module.css'

type Schemas = components['schemas']
type Trace = Schemas['Trace']

const names: Partial<Record<string, string>> = {
  operator: sources.operator,
  access_rules: sources.access_rule,
  [CUSTOM]: sources.custom_rule,
  security_level: sources.security_level,
  [RATE_LIMITS]: sources.rate_limit,
  [MANAGED]: sources.managed_rule,
  work_budget: sources.work_budget,
}

/** With more rules than this in a step, those that did not match are folded away. */
const FEW_RULES = 6

function conclusion({ verdict, status_code }: Trace) {
  if (verdict === 'allow') return 'It would reach your origin'
  if (verdict === 'log') return 'It would be logged, and reach your origin'
  const fate = verdict === 'block' ? 'blocked' : verdict === 'bad_request' ? 'refused as malformed' : 'challenged'
  return `It would be ${fate}, with the status ${status_code ?? 403}`
}

export function Steps({ zoneId, trace, isStale }: { zoneId: string; trace: Trace; isStale: boolean }) {
  const { verdict, status_code, target, notes, zone } = trace
  const { tone } = verdicts[verdict]
  return (
    <Stack className={classes.outcome} gap="sm">
      {isStale && (
        <Text size="sm" c="dimmed">
          This is the last trace. The request above has changed since.
        </Text>
      )}
      <Notice tone={tone} title={conclusion(trace)}>
        {target && (
          <>
            {status_code === null ? 'The rules and the origin see' : 'The rules saw'}{' '}
            <VisitorText>{target}</VisitorText>
          </>
        )}
      </Notice>
      {zone.id !== zoneId && (
        <Notice tone="info">This host belongs to {zone.name}, so these are that site’s rules.</Notice>
      )}
      {notes.map((note) => (
        <Notice key={note} tone="neutral">
          {note}
        </Notice>
      ))}
      <ol className={classes.steps} aria-label="Steps">
        {trace.trace.map((step, index) => (
          <Step key={index} step={step} />
        ))}
        <li data-tone={status_code === null ? 'good' : tone} data-matched>
          <div className={classes.name}>{status_code === null ? 'Your origin' : 'Stopped at the edge'}</div>
        </li>
      </ol>
    </Stack>
  )
}

function lookOf({ matched, action = '' }: { matched: boolean; action?: string }): StatusLook {
  if (!matched) return { tone: 'neutral', label: 'No match' }
  return isVerdict(action) ? verdicts[action] : { tone: 'info', label: 'Matched' }
}

function Step({ step }: { step: Schemas['TracedPhase'] }) {
  const [showsAll, { toggle }] = useDisclosure()
  const rules = (step.trace ?? []).flatMap(({ kind, trace }) => trace.map((rule) => ({ rule, kind })))
  const missed = rules.filter(({ rule }) => !rule.matched).length
  const isFolded = rules.length > FEW_RULES && missed > 0
  return (
    <li data-tone="info" data-matched={step.matched || undefined}>
      <Group justify="space-between" gap="xs">
        <div className={classes.name}>{names[step.step_name] ?? step.step_name}</div>
        {rules.length === 0 && <Status {...lookOf(step)} />}
      </Group>
      <Matches matches={step.matches ?? []} />
      {rules.length > 0 && (
        <ul className={classes.rules}>
          {rules
            .filter(({ rule }) => rule.matched || showsAll || !isFolded)
            .map(({ rule, kind }, index) => (
              <Rule key={index} rule={rule} step={step.step_name} isOwn={kind === 'zone'} />
            ))}
        </ul>
      )}
      {isFolded && (
        <Anchor component="button" type="button" size="sm" ta="left" aria-expanded={showsAll} onClick={toggle}>
          {showsAll ? 'Hide' : 'Show'} {count(missed, 'rule')} that did not match
        </Anchor>
      )}
    </li>
  )
}

function Rule({ rule, step, isOwn }: { rule: Schemas['TracedRule']; step: string; isOwn: boolean }) {
  const { description = '', expression, matched, action, trace: found = [] } = rule
  const look: StatusLook =
    matched && action === 'execute'
      ? { tone: found.length > 0 ? 'info' : 'neutral', label: found.length > 0 ? 'Ran' : 'Ran, no verdict' }
      : // A rate limit that matches has not acted.
        lookOf({ matched, action: step === RATE_LIMITS ? undefined : action })
  return (
    <li>
      <Group justify="space-between" gap="4px 16px" align="flex-start">
        <div className={classes.rule}>
          {description || (expression ? 'A rule without a name' : 'A rule that you may not read')}
          {!isOwn && step !== 'operator' && <span className={classes.aside}> · of the organization</span>}
          {expression && expression !== 'true' && (
            <div className={classes.aside}>
              {matched ? <ExpressionText text={expression} /> : <VisitorText isBrief>{expression}</VisitorText>}
            </div>
          )}
        </div>
        <Status {...look} />
      </Group>
      <Matches matches={rule.matches ?? []} />
      {found.map(({ score, threshold, matches = [], ...managed }, index) => (
        <Fragment key={index}>
          <Group justify="space-between" gap="4px 16px">
            <div className={classes.rule}>
              {managed.description}
              {!!threshold && (
                <div className={classes.aside}>{`It scored ${score ?? 0}, against a threshold of ${threshold}.`}</div>
              )}
            </div>
            <Status {...lookOf(managed)} />
          </Group>
          <Matches
            matches={matches.map((match) => ({
              ...match,
              rule: match.rule_id === managed.step_name ? undefined : match.description,
            }))}
          />
        </Fragment>
      ))}
    </li>
  )
}
