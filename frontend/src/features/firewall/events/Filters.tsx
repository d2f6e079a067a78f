import { Anchor, Group, NativeSelect, Pill } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import { moment } from '@/ui/format'
import { keysOf } from '@/ui/keys'
import { choiceParam } from '@/ui/search'
import { SearchBox } from '@/ui/SearchBox'

import classes from './Events.module.css'
import { type Column, columns, isNarrowed, ranges, rayIn, USUAL_RANGE, widened } from './filter'
import { nameOfRule } from './naming'
import { eventsQuery } from './queries'
import { outcomes, sources } from './verdicts'
import type { View } from './view'

export function Filters({ view }: { view: View }) {
  const { filter, narrow, show } = view
  const { since, until } = filter
  const disabled = !!rayIn(filter.search)
  const chosen = disabled ? [] : keysOf(columns).filter((column) => filter[column] !== undefined)
  return (
    <search aria-label="Filters">
      <div className={classes.filters}>
        <SearchBox
          label="Search by Ray ID, address or path"
          value={filter.search}
          onChange={(search) => narrow({ search }, filter.search !== undefined)}
        />
        <NativeSelect
          aria-label="Action"
          disabled={disabled}
          data={[
            { value: '', label: 'Any action' },
            ...keysOf(outcomes).map((value) => ({ value, label: outcomes[value].label })),
          ]}
          value={filter.action ?? ''}
          onChange={(event) => narrow({ action: choiceParam(event.currentTarget.value, keysOf(outcomes)) })}
        />
        <NativeSelect
          aria-label="Source"
          disabled={disabled}
          data={[
            { value: '', label: 'Any source' },
            ...keysOf(sources).map((value) => ({ value, label: sources[value] })),
          ]}
          value={filter.source ?? ''}
          onChange={(event) => narrow({ source: choiceParam(event.currentTarget.value, keysOf(sources)) })}
        />
        <NativeSelect
          aria-label="Time range"
          disabled={disabled}
          data={[
            ...(since ? [{ value: '', label: 'Zoomed in' }] : []),
            ...keysOf(ranges).map((value) => ({ value, label: ranges[value].label })),
          ]}
          value={since ? '' : (filter.range ?? USUAL_RANGE)}
          onChange={({ currentTarget: { value } }) =>
            narrow({ range: choiceParam(value, keysOf(ranges)), since: undefined, until: undefined })
          }
        />
      </div>
      {!disabled && (chosen.length > 0 || since) && (
        <Group gap={8} mt={10}>
          {since && until && (
            <Chip
              name="Time"
              value={`${moment(new Date(since))} to ${moment(new Date(until))}`}
              onRemove={() => narrow({ since: undefined, until: undefined })}
            />
          )}
          {chosen.map((column) => (
            <ColumnChip key={column} view={view} column={column} />
          ))}
          {isNarrowed(filter) && (
            <Anchor component="button" type="button" size="sm" onClick={() => show(widened(filter))}>
              Clear the filters
            </Anchor>
          )}
        </Group>
      )}
    </search>
  )
}

function ColumnChip({ view: { zone, filter, query, narrow }, column }: { view: View; column: Column }) {
  const value = filter[column]
  // The address has only the rule's id. Its name comes with the events that the log loads anyway.
  const { data } = useQuery({ ...eventsQuery(zone, { ...query, page: filter.page }), enabled: false })
  const named = data?.result.flatMap((event) => [event, ...event.matches]).find(({ rule_id }) => rule_id === value)
  return (
    <Chip
      name={columns[column].one}
      value={column === 'rule_id' && named ? nameOfRule(named.rule) : value === '' ? 'none' : (value ?? '')}
      onRemove={() => narrow({ [column]: undefined })}
    />
  )
}

function Chip({ name, value, onRemove }: { name: string; value: string; onRemove: () => void }) {
  return (
    <Pill
      size="md"
      title={value}
      className={classes.chip}
      withRemoveButton
      removeButtonProps={{ 'aria-label': `Remove the filter ${name}`, 'aria-hidden': false, tabIndex: 0 }}
      onRemove={onRemove}
    >
      <b>{name}:</b> <bdi>{value}</bdi>
    </Pill>
  )
}
