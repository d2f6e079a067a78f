import { Group, NativeSelect, Switch, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import { Loaded } from '@/ui/Loaded'

import { type ActionParameters, toggled } from '../rules/draft'
import classes from '../rules/Editor.module.css'
import { Section, WholeNumber } from '../rules/fields'
import { ActionSelect } from './ActionSelect'
import { OverrideTables } from './OverrideTables'
import { managedSetsQuery } from './queries'
import {
  actionOf,
  levelOf,
  type ManagedSet,
  type Overrides,
  OWASP,
  thresholdOf,
  withAction,
  withLevel,
  withThreshold,
} from './tuning'

const MAX_THRESHOLD = 10_000

const levels = ['1: for most sites', '2: stricter', '3: strict', '4: strictest'].map((label, index) => ({
  value: String(index + 1),
  label,
}))

interface Props {
  value: ActionParameters
  disabled: boolean
  onChange: (parameters: ActionParameters) => void
}

/** How a rule runs a managed set. */
export function TuningFields(props: Props) {
  return (
    <Loaded query={useQuery(managedSetsQuery)} what="the managed rules">
      {(sets) =>
        sets.filter(({ id }) => id === props.value.id).map((set) => <Tuning key={set.id} set={set} {...props} />)
      }
    </Loaded>
  )
}

function Tuning({ set, value, disabled, onChange }: Props & { set: ManagedSet }) {
  const { overrides = {}, profiles } = value
  const change = (changed: Overrides) => onChange({ ...value, overrides: changed })
  return (
    <>
      <Section title={`Then run the ${set.name}`} disabled={disabled}>
        <div className={classes.fields}>
          <ActionSelect
            label="Action"
            description="For a request that looks like an attack."
            value={actionOf(overrides)}
            onChange={(action = 'block') => change(withAction(overrides, action))}
          />
          {set.id === OWASP && (
            <>
              <NativeSelect
                label="Paranoia level"
                description="Each level finds more attacks, and stops more harmless text."
                data={levels}
                value={String(levelOf(overrides))}
                onChange={(event) => change(withLevel(overrides, Number(event.currentTarget.value)))}
              />
              <WholeNumber
                label="Score threshold"
                description="Above 5, a single critical match can pass."
                min={1}
                max={MAX_THRESHOLD}
                value={thresholdOf(overrides)}
                onChange={(threshold) => change(withThreshold(overrides, threshold))}
              />
            </>
          )}
        </div>
      </Section>
      {set.profiles.length > 0 && (
        <Section title="Profiles" disabled={disabled}>
          <Text size="sm" c="dimmed" mt={-8}>
            The set’s own exceptions for an application that you run, such as markup in a post.
          </Text>
          <Group gap="12px 32px">
            {set.profiles.map(({ name, title }) => (
              <Switch
                key={name}
                label={title}
                checked={!!profiles?.includes(name)}
                onChange={(event) =>
                  onChange({ ...value, profiles: toggled(profiles, name, event.currentTarget.checked) })
                }
              />
            ))}
          </Group>
        </Section>
      )}
      <Section title="Overrides">
        <OverrideTables set={set} overrides={overrides} disabled={disabled} onChange={change} />
      </Section>
    </>
  )
}
