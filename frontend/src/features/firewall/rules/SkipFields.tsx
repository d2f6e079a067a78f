import { Checkbox, MultiSelect, TagsInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import { verbatim } from '@/ui/inputs'
import { Notice } from '@/ui/Notice'

import { managedSetsQuery } from '../managed/queries'
import { type ManagedSet, rulesOf } from '../managed/tuning'
import { CUSTOM, MANAGED, RATE_LIMITS } from '../phases'
import { type ActionParameters, toggled } from './draft'
import classes from './Editor.module.css'
import type { Place } from './queries'
import { productOf, skipsPhase } from './wording'

interface Props {
  value: ActionParameters
  fieldsError?: string
  onChange: (parameters: ActionParameters) => void
}

export function SkipFields({ place: { owner, phase, ruleset }, ...props }: Props & { place: Place }) {
  const { value, onChange } = props
  const [isNarrow, setNarrow] = useState(phase === MANAGED || !!(value.rules ?? value.rulesets))
  const [putAside, setPutAside] = useState<ActionParameters>({})
  const rest = (name: 'ruleset' | 'phase', label: string) => (
    <Checkbox
      label={label}
      checked={!!value[name]}
      onChange={() => onChange({ ...value, [name]: value[name] ? undefined : 'current' })}
    />
  )
  const later = (skipped: keyof typeof productOf, label: string) => (
    <Checkbox
      label={label}
      checked={skipsPhase(value, skipped)}
      onChange={({ currentTarget: { checked } }) =>
        onChange({
          ...value,
          phases: toggled(value.phases, skipped, checked),
          products: toggled(value.products, productOf[skipped], false),
        })
      }
    />
  )
  const remaining = rest('ruleset', 'The remaining rules of this list')
  if (owner.level === 'operator') return remaining
  return (
    <>
      {remaining}
      {(owner.level === 'organization' || !!ruleset || !!value.phase) &&
        rest('phase', `All remaining ${phase === CUSTOM ? 'custom' : 'managed'} rules, the site’s own too`)}
      {phase === CUSTOM && (
        <>
          <Checkbox
            label="The security level and “under attack”"
            checked={!!value.products?.includes('securityLevel')}
            onChange={({ currentTarget: { checked } }) =>
              onChange({ ...value, products: toggled(value.products, 'securityLevel', checked) })
            }
          />
          {later(RATE_LIMITS, 'All rate limits')}
          {later(MANAGED, 'All managed rules')}
          <Checkbox
            label="Some managed rules"
            checked={isNarrow}
            onChange={() => {
              const { rules, rulesets, fields }: ActionParameters = isNarrow ? {} : putAside
              onChange({ ...value, rules, rulesets, fields })
              setPutAside(value)
              setNarrow(!isNarrow)
            }}
          />
        </>
      )}
      {isNarrow && (
        <div className={phase === CUSTOM ? classes.nested : classes.stacked}>
          <SomeManagedRules {...props} />
        </div>
      )}
    </>
  )
}

function SomeManagedRules({ value, fieldsError, onChange }: Props) {
  const { data: sets = [], error } = useQuery(managedSetsQuery)
  const nameRules = (set: ManagedSet, ids: string[]) => {
    const entries = Object.entries({ ...value.rules, [set.id]: ids }).filter(([, each]) => each.length > 0)
    onChange({ ...value, rules: entries.length > 0 ? Object.fromEntries(entries) : undefined })
  }
  return (
    <>
      {error && (
        <Notice tone="bad" title="Could not load the managed rules">
          {error.message}
        </Notice>
      )}
      {sets.map(({ id, name }) => (
        <Checkbox
          key={id}
          label={`All of the ${name}`}
          checked={!!value.rulesets?.includes(id)}
          onChange={(event) =>
            onChange({ ...value, rulesets: toggled(value.rulesets, id, event.currentTarget.checked) })
          }
        />
      ))}
      {sets.map((set) => (
        <MultiSelect
          key={set.id}
          label={`Rules of the ${set.name}`}
          placeholder="Find by number or name"
          searchable
          limit={30}
          nothingFoundMessage="No such rule"
          data={rulesOf(set).map(({ id, number, description }) => ({ value: id, label: `${number} ${description}` }))}
          value={value.rules?.[set.id] ?? []}
          onChange={(ids) => nameRules(set, ids)}
        />
      ))}
      <TagsInput
        {...verbatim}
        label="Only for these fields"
        description="As an event shows them, such as ARGS:note or REQUEST_COOKIES:session. All else is still inspected."
        placeholder={value.fields ? undefined : 'The whole request'}
        splitChars={['\n']}
        value={value.fields ?? []}
        error={fieldsError}
        onChange={(fields) => onChange({ ...value, fields: fields.length > 0 ? fields : undefined })}
      />
    </>
  )
}
