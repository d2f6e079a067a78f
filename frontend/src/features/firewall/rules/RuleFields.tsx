import { Switch, Text } from '@mantine/core'

import { formErrors } from '@/api/errors'
import { Notice } from '@/ui/Notice'

import { PATH } from '../expression/conditions'
import { ExpressionField } from '../expression/ExpressionField'
import { TuningFields } from '../managed/TuningFields'
import { CUSTOM, MANAGED } from '../phases'
import { ActionChoice, ResponseFields, responsePointers } from './ActionFields'
import type { ActionParameters, Draft } from './draft'
import { Section } from './fields'
import { LimitFields, limitPointers } from './LimitFields'
import type { Place } from './queries'
import { SkipFields } from './SkipFields'

const pointers = ['/expression', '/action_parameters/fields', ...responsePointers, ...limitPointers]

interface Props {
  place: Place
  draft: Draft
  refusal: Error | null
  onChange: (changes: Partial<Draft>) => void
}

/** What a rule matches and what it does. */
export function RuleFields({ place, draft, refusal, onChange }: Props) {
  const { phase, owner } = place
  const { action, ratelimit } = draft
  const { fields: errors, rest } = formErrors(refusal, pointers)
  const parameters = draft.parameters[action] ?? {}
  const setParameters = (changed: ActionParameters) =>
    onChange({ parameters: { ...draft.parameters, [action]: changed } })
  const disabled = !owner.mayEdit
  return (
    <>
      <Section title="If a request matches" disabled={disabled}>
        <ExpressionField
          label="Expression"
          firstField={phase === CUSTOM ? 'ip.src' : PATH}
          mayMatchAll={phase !== CUSTOM}
          value={draft.expression}
          error={errors['/expression']}
          onChange={(expression) => onChange({ expression })}
        />
      </Section>
      {ratelimit && (
        <Section title="And the rate exceeds" disabled={disabled}>
          <LimitFields value={ratelimit} errors={errors} onChange={(changed) => onChange({ ratelimit: changed })} />
        </Section>
      )}
      {action === 'execute' && phase === MANAGED && (
        <TuningFields value={parameters} disabled={disabled} onChange={setParameters} />
      )}
      {phase !== MANAGED && (
        <Section title="Then" disabled={disabled}>
          {action === 'execute' ? (
            <Text size="sm">Run the rules of a custom ruleset. The list links to them.</Text>
          ) : (
            <ActionChoice phase={phase} value={action} onChange={(chosen) => onChange({ action: chosen })} />
          )}
          {action === 'block' && (
            <ResponseFields
              phase={phase}
              value={parameters.response}
              errors={errors}
              onChange={(response) => setParameters({ ...parameters, response })}
            />
          )}
        </Section>
      )}
      {action === 'skip' && (
        <Section title={phase === MANAGED ? 'Then skip' : 'What to skip'} disabled={disabled}>
          <SkipFields
            place={place}
            value={parameters}
            fieldsError={errors['/action_parameters/fields']}
            onChange={setParameters}
          />
          <Switch
            mt="xs"
            label="Record an event for each request that this spares"
            checked={draft.logging?.enabled ?? true}
            onChange={(event) => onChange({ logging: { enabled: event.currentTarget.checked } })}
          />
        </Section>
      )}
      {rest && (
        <Notice tone="bad" title="Could not save this">
          {rest.replace(/^action_parameters: /, '')}
        </Notice>
      )}
    </>
  )
}
