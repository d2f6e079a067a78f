import { Loader, Modal, Text, TextInput } from '@mantine/core'
import { useNavigate } from '@tanstack/react-router'
import { Search } from 'lucide-react'
import { type KeyboardEvent, useEffect, useId, useState } from 'react'

import type { Zone } from '@/api/types'
import { count } from '@/ui/format'
import { verbatim } from '@/ui/inputs'
import { useReturnFocus } from '@/ui/useReturnFocus'

import classes from './Palette.module.css'
import type { Place } from './places'
import { useFinds } from './useFinds'

const STEPS: Record<string, number | undefined> = { ArrowDown: 1, ArrowUp: -1 }

export function Palette({ zone, onClose }: { zone?: Zone; onClose: () => void }) {
  useReturnFocus()
  const id = useId()
  const navigate = useNavigate()
  const [typed, setTyped] = useState('')
  const [position, setPosition] = useState(0)
  const { groups, isCurrent, error } = useFinds(typed.trim(), zone)
  const places = groups.flatMap((group) => group.places)
  const active = places[position]
  const idOf = (place: Place) => `${id}-${places.indexOf(place)}`
  const activeId = active && idOf(active)
  useEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: 'nearest' })
  }, [activeId])

  const open = ({ link }: Place) => {
    onClose()
    // The module that the fragment names brings itself into view.
    void navigate({ ...link, resetScroll: !link.hash })
  }
  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key]
    if (!(step || event.key === 'Enter') || event.nativeEvent.isComposing) return
    event.preventDefault()
    if (step) setPosition((position + step + places.length) % Math.max(1, places.length))
    else if (active) open(active)
  }
  const note = error?.message ?? (isCurrent ? count(places.length, 'result') : 'Searching…')
  return (
    <Modal opened size="lg" yOffset="10dvh" centered={false} title="Search everything" onClose={onClose}>
      <TextInput
        {...verbatim}
        data-autofocus
        size="md"
        role="combobox"
        aria-label="A site, a record or a setting"
        aria-expanded={places.length > 0}
        aria-controls={id}
        aria-activedescendant={activeId}
        placeholder="A site, a record or a setting"
        maxLength={255}
        leftSection={isCurrent ? <Search size={17} /> : <Loader size={15} />}
        value={typed}
        onChange={(event) => {
          setTyped(event.currentTarget.value)
          setPosition(0)
        }}
        onKeyDown={onKeyDown}
      />
      <div id={id} role="listbox" aria-label="Results" className={classes.results} hidden={places.length === 0}>
        {groups.map(({ label, places: members }) => (
          <div key={label} role="group" aria-label={label}>
            <div className={classes.heading} aria-hidden>
              {label}
            </div>
            {members.map((place) => (
              <button
                key={idOf(place)}
                id={idOf(place)}
                type="button"
                role="option"
                tabIndex={-1}
                className={classes.option}
                aria-selected={place === active}
                onPointerMove={() => setPosition(places.indexOf(place))}
                onClick={() => open(place)}
              >
                <place.icon size={16} /> <span>{place.name}</span> <small>{place.detail}</small>
              </button>
            ))}
          </div>
        ))}
      </div>
      <Text role="status" size="xs" c="dimmed" mt="sm">
        {note}
      </Text>
    </Modal>
  )
}
