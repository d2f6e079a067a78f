import { Group, VisuallyHidden } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useId, useState } from 'react'

import { useSave } from '@/features/changes/useSave'
import { Confirm } from '@/ui/Confirm'
import { pageOf, Pager } from '@/ui/Pager'
import { NoRows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'
import { showFailure } from '@/ui/toasts'
import { useListing } from '@/ui/useListing'

import { positionAfter, predecessorAt, type Rule } from './draft'
import { deleteRule, hitsQuery, type Listing, patchRule, type Place } from './queries'
import classes from './RuleList.module.css'
import { RuleRow } from './RuleRow'
import { mention, nameOf } from './wording'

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
  const hits = useQuery({ ...hitsQuery(owner), enabled: !place.guest }).data
  const { search, page = 1, narrow, turnTo } = useListing()
  const [dragged, setDragged] = useState<Rule>()
  const [doomed, setDoomed] = useState<{ id: string; name: string }>()
  const moving = useSave({
    ...owner.target,
    send: ({ rule, index }: { rule: Rule; index: number }) =>
      patchRule(owner, listing, rule.id, { position: positionAfter(predecessorAt(rules, rule.id, index)) }),
    summary: (_, { rule, index }) => `Moved ${mention(rule, 'rule')} to place ${index + 1}`,
    onError: showFailure('Could not move the rule'),
  })
  // A second move would be worked out from an order that is about to change.
  const move = (rule: Rule, index: number) => {
    if (!moving.isPending && rules[index] && rules[index].id !== rule.id) moving.mutate({ rule, index })
  }

  const wanted = search?.toLowerCase() ?? ''
  const found = rules
    .map((rule, index) => ({ rule, index }))
    .filter(({ rule }) =>
      [rule.description, rule.expression, rule.id].some((text) => text.toLowerCase().includes(wanted)),
    )
  const { items, info } = pageOf(found, page, RULES_PER_PAGE)
  return (
    <>
      {(rules.length >= SEARCHED_FROM || search) && (
        <Group px="var(--gutter)" pb="md">
          <SearchBox label="Search the rules" value={search} onChange={(text) => narrow({ search: text })} />
        </Group>
      )}
      <VisuallyHidden id={hintId}>The up and down arrow keys move the rule.</VisuallyHidden>
      <ol className={classes.rules} aria-label={label} aria-busy={moving.isPending}>
        {items.map(({ rule, index }) => (
          <RuleRow
            key={rule.id}
            place={place}
            listing={listing}
            rule={rule}
            index={index}
            hits={hits && (hits.get(rule.id) ?? 0)}
            hintId={hintId}
            draggedFrom={dragged && rules.findIndex(({ id }) => id === dragged.id)}
            onDrag={setDragged}
            onDrop={() => dragged && move(dragged, index)}
            onMove={(to) => move(rule, to)}
            onDelete={() => setDoomed({ id: rule.id, name: nameOf(rule, index) })}
          />
        ))}
      </ol>
      {found.length === 0 && <NoRows>No rule has this in its name or expression.</NoRows>}
      {(info.total_pages > 1 || page > 1) && <Pager info={info} noun="rule" onChange={turnTo} />}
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
