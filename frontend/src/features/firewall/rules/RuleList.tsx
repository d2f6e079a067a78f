import { Group, VisuallyHidden } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useId, useState } from 'react'

import { useSave } from '@/features/changes/useSave'
import { Confirm } from '@/ui/Confirm'
import { pageOf, Pager } from '@/ui/Pager'
import { NoRows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { showFailure } from '@/ui/toasts'

import { positionAfter, predecessorAt, type Rule } from './draft'
import { deleteRule, hitsQuery, type Listing, patchRule, type Place, type RulePatch } from './queries'
import classes from './RuleList.module.css'
import { RuleRow } from './RuleRow'
import { nameOf } from './wording'

const SEARCHED_FROM = 10
const RULES_PER_PAGE = 50

interface Props {
  label: string
  place: Place
  listing: Listing
}

export function RuleList({ label, place, listing }: Props) {
  const { owner } = place
  const { rules } = listing
  const hintId = useId()
  const hits = useQuery(hitsQuery(owner)).data
  const [search, setSearch] = useState<string>()
  const [page, setPage] = useState(1)
  const [dragged, setDragged] = useState<Rule>()
  const [doomed, setDoomed] = useState<{ id: string; name: string }>()
  const patch = useSave({
    ...owner.target,
    send: ({ rule, changes }: { rule: Rule; changes: RulePatch; summary: string }) =>
      patchRule(owner, listing, rule.id, changes),
    summary: (_, { summary }) => summary,
    onError: showFailure('Could not change the rule'),
  })
  // Disabling the controls while a change is saved would drop the keyboard's focus.
  const change = (rule: Rule, changes: RulePatch, done: (name: string) => string) => {
    if (!patch.isPending) patch.mutate({ rule, changes, summary: done(`“${nameOf(rule, rules.indexOf(rule))}”`) })
  }
  const move = (rule: Rule, index: number) => {
    if (!rules[index] || rules[index].id === rule.id) return
    const position = positionAfter(predecessorAt(rules, rule.id, index))
    change(rule, { position }, (name) => `Moved ${name} to place ${index + 1}`)
  }

  const wanted = search?.toLowerCase() ?? ''
  const found = rules
    .map((rule, index) => ({ rule, index }))
    .filter(({ rule }) =>
      [rule.description, rule.expression, rule.id].some((text) => text.toLowerCase().includes(wanted)),
    )
  const { items, info } = pageOf(found, page, RULES_PER_PAGE)
  const saving = patch.isPending ? patch.variables : undefined
  return (
    <>
      {(rules.length >= SEARCHED_FROM || search) && (
        <Group px="var(--gutter)" pb="md">
          <SearchBox label="Search the rules" value={search} onChange={setSearch} />
        </Group>
      )}
      <VisuallyHidden id={hintId}>The up and down arrow keys move the rule.</VisuallyHidden>
      <ol className={classes.rules} aria-label={label} aria-busy={patch.isPending}>
        {items.map(({ rule, index }) => (
          <RuleRow
            key={rule.id}
            place={place}
            rule={rule}
            index={index}
            last={rules.length - 1}
            isOn={(saving?.rule.id === rule.id ? saving.changes.enabled : undefined) ?? rule.enabled}
            hits={hits && (hits.get(rule.id) ?? 0)}
            hintId={hintId}
            draggedFrom={dragged && rules.findIndex(({ id }) => id === dragged.id)}
            onDrag={setDragged}
            onDrop={() => dragged && move(dragged, index)}
            onMove={(to) => move(rule, to)}
            onSwitch={(enabled) => change(rule, { enabled }, (name) => `Switched ${name} ${enabled ? 'on' : 'off'}`)}
            onDelete={() => setDoomed({ id: rule.id, name: nameOf(rule, index) })}
          />
        ))}
      </ol>
      {found.length === 0 && <NoRows>No rule has this in its name or expression.</NoRows>}
      {(info.total_pages > 1 || page > 1) && <Pager info={info} noun="rule" onChange={setPage} />}
      {doomed && <DeleteRule {...doomed} place={place} listing={listing} onClose={() => setDoomed(undefined)} />}
    </>
  )
}

interface DeleteProps extends Omit<Props, 'label'> {
  id: string
  name: string
  onClose: () => void
}

function DeleteRule({ place: { owner }, listing, id, name, onClose }: DeleteProps) {
  const remove = useSave({
    ...owner.target,
    send: () => deleteRule(owner, listing, id),
    summary: () => `Deleted “${name}”`,
    onSaved: onClose,
  })
  return (
    <Confirm title={`Delete “${name}”?`} action="Delete rule" save={remove} onClose={onClose}>
      The edges stop applying it at once. To keep it for later, switch it off instead.
    </Confirm>
  )
}
