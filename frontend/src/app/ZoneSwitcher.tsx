import { Combobox, Group, Text, useCombobox } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { ChevronsUpDown, Globe, List, Plus, Search } from 'lucide-react'
import { useEffect, useState } from 'react'

import type { Zone } from '@/api/types'
import { zonesQuery } from '@/features/zones/queries'
import { ZoneStatus } from '@/features/zones/ZoneStatus'
import { DomainName } from '@/ui/DomainName'
import { number } from '@/ui/format'
import { verbatim } from '@/ui/inputs'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'

import type { apps } from './apps'
import classes from './Shell.module.css'

const SHOWN = 7

const shortcuts = [
  { to: '/', name: 'All sites', Icon: List },
  { to: '/add-site', name: 'Add a site', Icon: Plus },
] as const

/** Opens the same app for another site. */
export function ZoneSwitcher({ zone, appPath }: { zone?: Zone; appPath: (typeof apps)[number]['to'] }) {
  const navigate = useNavigate()
  const [typed, setTyped] = useState('')
  const [search] = useDebouncedValue(typed.trim(), SEARCH_DELAY_MS)
  const combobox = useCombobox({
    onDropdownOpen: () => combobox.focusSearchInput(),
    onDropdownClose: () => setTyped(''),
  })
  const { dropdownOpened, selectFirstOption, resetSelectedOption } = combobox
  const zones = useQuery({ ...zonesQuery(search || undefined), enabled: dropdownOpened })
  const found = zones.data?.result.slice(0, SHOWN) ?? []
  const hidden = (zones.data?.result_info.total_count ?? 0) - found.length

  // Enter opens the first match, but never one left over from an earlier search.
  const firstMatch = search && search === typed.trim() && !zones.isPlaceholderData ? found[0]?.id : undefined
  useEffect(() => {
    if (firstMatch) selectFirstOption()
    else resetSelectedOption()
  }, [firstMatch, selectFirstOption, resetSelectedOption])

  const open = (choice: string) => {
    combobox.closeDropdown()
    const shortcut = shortcuts.find(({ to }) => to === choice)
    void (shortcut ? navigate({ to: shortcut.to }) : navigate({ to: appPath, params: { zoneId: choice } }))
  }
  return (
    <Combobox
      store={combobox}
      width="min(24rem, 100vw - 24px)"
      position="bottom-start"
      shadow="md"
      withinPortal={false}
      keepMounted={false}
      returnFocus
      onOptionSubmit={open}
    >
      <Combobox.Target withAriaAttributes={false} withKeyboardNavigation={false}>
        <button
          type="button"
          className={classes.control}
          aria-label={zone ? `Switch site: ${zone.ascii_name}` : 'Go to a site'}
          aria-haspopup="listbox"
          aria-expanded={dropdownOpened}
          onClick={() => combobox.toggleDropdown()}
        >
          <Globe size={16} />
          <Text span inherit truncate style={{ '--mantine-color-dimmed': 'var(--on-denim-dimmed)' }}>
            {zone ? <DomainName name={zone.ascii_name} /> : 'Go to a site'}
          </Text>
          <ChevronsUpDown size={15} />
        </button>
      </Combobox.Target>
      <Combobox.Dropdown c="var(--mantine-color-text)">
        <Combobox.Search
          {...verbatim}
          aria-label="Find a site"
          placeholder="Find a site"
          leftSection={<Search size={15} />}
          maxLength={255}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={({ key }) => {
            if (key === 'Tab') combobox.closeDropdown()
          }}
        />
        <Combobox.Options aria-label="Sites">
          {found.map((option) => (
            <Combobox.Option key={option.id} value={option.id}>
              <Group justify="space-between" wrap="nowrap">
                <div style={{ overflowWrap: 'anywhere' }}>
                  <Text size="sm" fw={500}>
                    <DomainName name={option.ascii_name} />
                  </Text>
                  <Text size="xs" c="dimmed">
                    {option.account.name}
                  </Text>
                </div>
                <ZoneStatus zone={option} />
              </Group>
            </Combobox.Option>
          ))}
          {zones.isPending && <Combobox.Empty>Loading…</Combobox.Empty>}
          {zones.error && <Combobox.Empty>{zones.error.message}</Combobox.Empty>}
          {zones.isSuccess && found.length === 0 && <Combobox.Empty>No site found</Combobox.Empty>}
          {hidden > 0 && <Combobox.Empty>{number(hidden)} more: type to narrow the list</Combobox.Empty>}
          <Combobox.Footer px={0} pb={0} mx={0} mb={0}>
            {shortcuts.map(({ to, name, Icon }) => (
              <Combobox.Option key={to} value={to}>
                <Group gap="xs">
                  <Icon size={15} /> {name}
                </Group>
              </Combobox.Option>
            ))}
          </Combobox.Footer>
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  )
}
