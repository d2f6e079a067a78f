import { Checkbox, Group, SegmentedControl, Switch } from '@mantine/core'
import { type ReactNode, useState } from 'react'

import { count } from '@/ui/format'
import { pageOf, Pager } from '@/ui/Pager'
import { NoRows } from '@/ui/Rows'
import { SearchBox } from '@/ui/SearchBox'

import { ActionSelect } from './ActionSelect'
import classes from './Managed.module.css'
import {
  inherited,
  isLevel,
  isRunning,
  type ManagedSet,
  ofCategory,
  ofRule,
  type Override,
  type Overrides,
  rulesOf,
  withCategory,
  withRule,
} from './tuning'

const ROWS_PER_PAGE = 10

interface Props {
  set: ManagedSet
  overrides: Overrides
  disabled: boolean
  onChange: (overrides: Overrides) => void
}

/** A rule or a category. */
interface Entry {
  label: string
  title: ReactNode
  detail: string
  /** What a search looks in. */
  words: string
  own: Override
  /** Whether it is on without an override of its own. */
  isUsuallyOn: boolean
  usualAction: string
  changed: (changes: Override) => Overrides
}

const ruleEntries = ({ set, overrides }: Props) =>
  rulesOf(set).map((rule): Entry => {
    const { enabled, action } = inherited(overrides, rule)
    return {
      label: `rule ${rule.number}`,
      title: (
        <>
          <code>{rule.number}</code> {rule.description}
        </>
      ),
      detail: rule.categories.join(' · '),
      words: [rule.number, rule.id, rule.description, ...rule.categories].join(' '),
      own: ofRule(overrides, rule.id) ?? {},
      isUsuallyOn: enabled,
      usualAction: `Default: ${action?.replace(/.*_/, '') ?? `score ${rule.score}`}`,
      changed: (changes) => withRule(overrides, rule.id, changes),
    }
  })

// An override that switches a category on would run its rules of every paranoia level, so on is the lack of one.
const categoryEntries = ({ set, overrides }: Props) =>
  set.categories
    .filter((category) => !isLevel(category))
    .map((category): Entry => {
      const members = rulesOf(set).filter(({ categories }) => categories.includes(category))
      const running = members.filter((rule) => isRunning(overrides, rule))
      return {
        label: `category ${category}`,
        title: category,
        detail: `${running.length} of ${count(members.length, 'rule')} running`,
        words: category,
        own: ofCategory(overrides, category),
        isUsuallyOn: true,
        usualAction: 'Default',
        changed: (changes) => withCategory(overrides, category, changes),
      }
    })

const isOverridden = ({ own }: Entry) => own.enabled !== undefined || !!own.action

export function OverrideTables(props: Props) {
  const { disabled, onChange } = props
  const [noun, setNoun] = useState('rule')
  const [search, setSearch] = useState<string>()
  const [isNarrowed, setNarrowed] = useState(false)
  const [page, setPage] = useState(1)
  const fromTheStart =
    <Value,>(set: (value: Value) => void) =>
    (value: Value) => {
      set(value)
      setPage(1)
    }
  const all = noun === 'rule' ? ruleEntries(props) : categoryEntries(props)
  const terms = search?.toLowerCase().split(/\s+/) ?? []
  const found = all.filter(
    (entry) => (!isNarrowed || isOverridden(entry)) && terms.every((term) => entry.words.toLowerCase().includes(term)),
  )
  const { items, info } = pageOf(found, page, ROWS_PER_PAGE)
  return (
    <>
      {/* Enter in the search box must not save the form around it. */}
      <Group
        gap="sm"
        onKeyDown={(event) =>
          event.key === 'Enter' && event.target instanceof HTMLInputElement && event.preventDefault()
        }
      >
        <SegmentedControl
          aria-label="Override by"
          data={[
            { value: 'rule', label: 'By rule' },
            { value: 'group', label: 'By category' },
          ]}
          value={noun}
          onChange={fromTheStart(setNoun)}
        />
        <SearchBox label="Search the set" value={search} onChange={fromTheStart(setSearch)} />
        <Checkbox
          label={`Only overridden (${all.filter(isOverridden).length})`}
          checked={isNarrowed}
          onChange={(event) => fromTheStart(setNarrowed)(event.currentTarget.checked)}
        />
      </Group>
      <div className={classes.box}>
        <ul className={classes.entries} aria-label={noun === 'rule' ? 'Rules of the set' : 'Categories of the set'}>
          {items.map((entry) => {
            const { label, title, detail, own, isUsuallyOn, usualAction, changed } = entry
            const isOn = own.enabled ?? isUsuallyOn
            return (
              <li key={label} data-overridden={isOverridden(entry) || undefined}>
                <div className={classes.text}>
                  {title}
                  <div className={classes.detail}>{detail}</div>
                </div>
                <ActionSelect
                  aria-label={`Action of ${label}`}
                  size="xs"
                  w="10rem"
                  disabled={disabled}
                  unset={usualAction}
                  value={own.action}
                  onChange={(action) => onChange(changed({ action }))}
                />
                <Switch
                  aria-label={`Enable ${label}`}
                  disabled={disabled}
                  checked={isOn}
                  onChange={() => onChange(changed({ enabled: isOn === isUsuallyOn ? !isOn : undefined }))}
                />
              </li>
            )
          })}
        </ul>
        {found.length === 0 && <NoRows>Nothing fits.</NoRows>}
        <Pager info={info} noun={noun} onChange={setPage} />
      </div>
    </>
  )
}
