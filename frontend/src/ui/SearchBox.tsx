import { CloseButton, TextInput } from '@mantine/core'
import { useDebouncedCallback } from '@mantine/hooks'
import { Search } from 'lucide-react'
import { useState } from 'react'

import { verbatim } from './inputs'

export const SEARCH_DELAY_MS = 200

interface Props {
  label: string
  value: string | undefined
  onChange: (value: string | undefined) => void
}

/** Reports what is typed after a pause, and follows `value` when something else changes it, such as Back. */
export function SearchBox({ label, value = '', onChange }: Props) {
  const [typed, setTyped] = useState<string>()
  const [followed, setFollowed] = useState(value)
  const [reported, setReported] = useState(value)
  if (value !== followed) {
    setFollowed(value)
    setReported(value)
    if (value !== reported) setTyped(undefined)
  }
  const report = useDebouncedCallback((text: string) => {
    setReported(text)
    onChange(text === '' ? undefined : text)
  }, SEARCH_DELAY_MS)
  const type = (text: string) => {
    setTyped(text)
    report(text.trim())
  }
  const text = typed ?? value
  return (
    <TextInput
      {...verbatim}
      role="searchbox"
      flex="1 1 8rem"
      aria-label={label}
      placeholder={label}
      value={text}
      maxLength={255}
      onChange={(event) => type(event.currentTarget.value)}
      leftSection={<Search size={16} />}
      rightSection={text && <CloseButton size="sm" aria-label="Clear search" onClick={() => type('')} />}
    />
  )
}
