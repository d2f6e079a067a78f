import { ActionIcon, Anchor, Menu, Switch } from '@mantine/core'
import { Link, useNavigate } from '@tanstack/react-router'
import {
  ArrowDown,
  ArrowDownToLine,
  ArrowUp,
  ArrowUpToLine,
  Copy,
  Ellipsis,
  GripVertical,
  Pencil,
  Trash2,
} from 'lucide-react'
import { type KeyboardEvent, useRef, useState } from 'react'

import { useSave } from '@/features/changes/useSave'
import { count } from '@/ui/format'
import { Status } from '@/ui/Status'
import { showFailure } from '@/ui/toasts'

import { ExpressionText } from '../expression/ExpressionText'
import { MANAGED } from '../phases'
import type { Rule } from './draft'
import { type Listing, patchRule, type Place } from './queries'
import classes from './RuleList.module.css'
import { NEW, type RuleSearch } from './search'
import { describeLimit, describeSkip, lookOf, nameOf } from './wording'

/** More than the row has room for. */
const SHOWN_CHARACTERS = 400

interface Props {
  place: Place
  listing: Listing
  rule: Rule
  index: number
  hits?: number
  hintId: string
  /** The index of the rule that is being dragged, if one is. */
  draggedFrom?: number
  onDrag: (rule?: Rule) => void
  onDrop: () => void
  onMove: (index: number) => void
  onDelete: () => void
}

export function RuleRow(props: Props) {
  const { place, listing, rule, index, hits, hintId, draggedFrom, onDrag, onDrop, onMove } = props
  const { owner, phase, ruleset, guest } = place
  const { action, action_parameters: parameters = {}, ratelimit } = rule
  const name = nameOf(rule, index)
  const switching = useSave({
    ...owner.target,
    send: (enabled: boolean) => patchRule(owner, listing, rule.id, { enabled }),
    summary: (_, enabled) => `Switched “${name}” ${enabled ? 'on' : 'off'}`,
    onError: showFailure(`Could not switch “${name}”`),
  })
  const isOn = switching.isPending ? switching.variables : rule.enabled
  const row = useRef<HTMLLIElement>(null)
  const [isUnder, setUnder] = useState(false)
  const isTarget = draggedFrom !== undefined && draggedFrom !== index
  const moveByKey = (event: KeyboardEvent) => {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return
    event.preventDefault()
    onMove(index + (event.key === 'ArrowUp' ? -1 : 1))
  }
  return (
    <li
      ref={row}
      className={classes.rule}
      data-off={!isOn || undefined}
      data-drop={isTarget && isUnder ? (draggedFrom < index ? 'after' : 'before') : undefined}
      onDragOver={(event) => {
        if (isTarget) event.preventDefault()
        setUnder(true)
      }}
      onDragLeave={() => setUnder(false)}
      onDrop={() => {
        setUnder(false)
        onDrop()
      }}
    >
      {owner.mayEdit ? (
        <button
          type="button"
          className={classes.place}
          aria-label={`Move ${name} from place ${index + 1}`}
          aria-describedby={hintId}
          draggable
          onKeyDown={moveByKey}
          onDragStart={({ dataTransfer }) => {
            dataTransfer.effectAllowed = 'move'
            if (row.current) dataTransfer.setDragImage(row.current, 40, 24)
            onDrag(rule)
          }}
          onDragEnd={() => onDrag(undefined)}
        >
          <GripVertical size={15} /> {index + 1}
        </button>
      ) : (
        <span className={classes.place}>{index + 1}</span>
      )}
      <div className={classes.text}>
        <Link className={classes.name} to="." search={(kept) => ({ ...kept, ruleset, edit: rule.id })}>
          {name}
        </Link>
        <div className={classes.expression}>
          {rule.expression === 'true' ? (
            'Every request'
          ) : (
            <ExpressionText text={rule.expression.slice(0, SHOWN_CHARACTERS)} />
          )}
        </div>
        <div className={classes.detail}>
          {guest?.describe(parameters)}
          {ratelimit && describeLimit(ratelimit)}
          {action === 'skip' && describeSkip(parameters)}
          {action === 'execute' && phase !== MANAGED && (
            <Anchor
              inherit
              underline="always"
              renderRoot={(link) => <Link {...link} to="." search={{ ruleset: parameters.id }} />}
            >
              The rules that it runs
            </Anchor>
          )}
        </div>
      </div>
      <div className={classes.facts}>
        {!guest && (
          <>
            <span className={classes.action}>
              <Status {...lookOf(action)} />
            </span>
            <span className={classes.hits}>
              {hits !== undefined && action !== 'execute' && (
                <Hits zoneId={owner.zone?.id} ruleId={rule.id} hits={hits} />
              )}
            </span>
          </>
        )}
        <Switch
          aria-label={`Enable ${name}`}
          checked={isOn}
          disabled={!owner.mayEdit}
          aria-busy={switching.isPending}
          // Disabling it while it saves would drop the keyboard's focus.
          onChange={() => {
            if (!switching.isPending) switching.mutate(!isOn)
          }}
        />
        {owner.mayEdit && <RuleMenu {...props} />}
      </div>
    </li>
  )
}

export function Hits({ zoneId, ruleId, hits }: { zoneId?: string; ruleId: string; hits: number }) {
  if (hits === 0) return 'No hits'
  if (!zoneId) return count(hits, 'hit')
  return (
    <Link className={classes.link} to="/zones/$zoneId/firewall" params={{ zoneId }} search={{ rule_id: ruleId }}>
      {count(hits, 'hit')}
    </Link>
  )
}

function RuleMenu({ place: { ruleset }, listing, rule, index, onMove, onDelete }: Props) {
  const last = listing.rules.length - 1
  const navigate = useNavigate()
  const open = (search: RuleSearch) => void navigate({ to: '.', search: { ruleset, ...search } })
  const moves = [
    { label: 'Move to the top', Icon: ArrowUpToLine, to: 0 },
    { label: 'Move up', Icon: ArrowUp, to: Math.max(index - 1, 0) },
    { label: 'Move down', Icon: ArrowDown, to: Math.min(index + 1, last) },
    { label: 'Move to the bottom', Icon: ArrowDownToLine, to: last },
  ]
  return (
    <Menu
      position="bottom-end"
      shadow="md"
      withinPortal={false}
      floatingStrategy="fixed"
      withInitialFocusPlaceholder={false}
    >
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" aria-label={`Actions for ${nameOf(rule, index)}`}>
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<Pencil size={15} />} onClick={() => open({ edit: rule.id })}>
          Edit
        </Menu.Item>
        <Menu.Item leftSection={<Copy size={15} />} onClick={() => open({ edit: NEW, copy: rule.id })}>
          Duplicate
        </Menu.Item>
        <Menu.Divider />
        {moves.map(({ label, Icon, to }) => (
          <Menu.Item key={label} leftSection={<Icon size={15} />} disabled={to === index} onClick={() => onMove(to)}>
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<Trash2 size={15} />} c="var(--bad)" onClick={onDelete}>
          Delete
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
