import { Combobox, Group, Text, useCombobox } from '@mantine/core'
import { type LinkProps, useNavigate } from '@tanstack/react-router'
import { ChevronsUpDown, type LucideIcon, Search } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'

import { number } from '@/ui/format'
import { verbatim } from '@/ui/inputs'

import classes from './Shell.module.css'

export const SHOWN = 7

export interface Choice {
  id: string
  title: ReactNode
  detail: string
  aside?: ReactNode
}

export interface Shortcut {
  name: string
  icon: LucideIcon
  to: NonNullable<LinkProps['to']>
  params?: { accountId: string }
}

interface Props {
  icon: LucideIcon
  /** The button's name, and its text. */
  label: string
  text: ReactNode
  /** On a phone it shrinks to its icon, to leave room for its neighbour. */
  isMinor: boolean
  searchLabel: string
  listLabel: string
  /** Undefined while it is closed. */
  typed: string | undefined
  onType: (typed: string | undefined) => void
  choices: Choice[]
  total: number
  /** The choices answer an earlier search. */
  isStale?: boolean
  /** Said where there are no choices. */
  note: string
  shortcuts: Shortcut[]
  onChoose: (id: string) => void
}

/** A button in the header that opens a list to search. */
export function Switcher({ icon: Icon, typed, onType, choices, total, shortcuts, ...props }: Props) {
  const navigate = useNavigate()
  const combobox = useCombobox({
    opened: typed !== undefined,
    onOpenedChange: (isOpen) => onType(isOpen ? '' : undefined),
    onDropdownOpen: () => combobox.focusSearchInput(),
  })
  const { dropdownOpened, selectFirstOption, resetSelectedOption } = combobox

  // Enter opens the first match, but never one left over from an earlier search.
  const firstMatch = typed?.trim() && !props.isStale ? choices[0]?.id : undefined
  useEffect(() => {
    if (firstMatch) selectFirstOption()
    else resetSelectedOption()
  }, [firstMatch, typed, selectFirstOption, resetSelectedOption])

  const choose = (value: string) => {
    combobox.closeDropdown()
    const shortcut = shortcuts.find(({ to }) => to === value)
    if (shortcut) void navigate({ to: shortcut.to, params: shortcut.params })
    else props.onChoose(value)
  }
  return (
    <Combobox
      store={combobox}
      width="min(24rem, 100vw - 24px)"
      position="bottom-start"
      middlewares={{ shift: { padding: 12 }, flip: false }}
      shadow="md"
      withinPortal={false}
      keepMounted={false}
      returnFocus
      onOptionSubmit={choose}
    >
      <Combobox.Target withAriaAttributes={false} withKeyboardNavigation={false}>
        <button
          type="button"
          className={classes.control}
          data-minor={props.isMinor || undefined}
          aria-label={props.label}
          aria-haspopup="listbox"
          aria-expanded={dropdownOpened}
          onClick={() => combobox.toggleDropdown()}
        >
          <Icon size={16} />
          <Text span inherit truncate maw="18rem" style={{ '--mantine-color-dimmed': 'var(--on-denim-dimmed)' }}>
            {props.text}
          </Text>
          <ChevronsUpDown size={15} />
        </button>
      </Combobox.Target>
      <Combobox.Dropdown c="var(--mantine-color-text)">
        <Combobox.Search
          {...verbatim}
          aria-label={props.searchLabel}
          placeholder={props.searchLabel}
          leftSection={<Search size={15} />}
          maxLength={255}
          value={typed ?? ''}
          onChange={(event) => onType(event.currentTarget.value)}
          onKeyDown={({ key }) => {
            if (key === 'Tab') combobox.closeDropdown()
          }}
        />
        <Combobox.Options aria-label={props.listLabel}>
          {choices.map(({ id, title, detail, aside }) => (
            <Combobox.Option key={id} value={id}>
              <Group justify="space-between" wrap="nowrap">
                <div style={{ overflowWrap: 'anywhere' }}>
                  <Text size="sm" fw={500}>
                    {title}
                  </Text>
                  <Text size="xs" c="dimmed" lineClamp={1}>
                    {detail}
                  </Text>
                </div>
                {aside}
              </Group>
            </Combobox.Option>
          ))}
          {choices.length === 0 && <Combobox.Empty>{props.note}</Combobox.Empty>}
          {total > choices.length && (
            <Combobox.Empty>{number(total - choices.length)} more: type to narrow the list</Combobox.Empty>
          )}
          <Combobox.Footer px={0} pb={0} mx={0} mb={0}>
            {shortcuts.map(({ to, name, icon: ShortcutIcon }) => (
              <Combobox.Option key={to} value={to}>
                <Group gap="xs">
                  <ShortcutIcon size={15} /> {name}
                </Group>
              </Combobox.Option>
            ))}
          </Combobox.Footer>
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  )
}
