import { Select, type SelectProps } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'

import type { Organization } from '@/api/types'
import { SEARCH_DELAY_MS } from '@/ui/SearchBox'

import { organizationsQuery } from './queries'

interface Props extends Pick<SelectProps, 'description' | 'size'> {
  value: Organization
  error?: string
  onChange: (organization: Organization) => void
}

/** Searches on the server, since an agency may belong to more organizations than one page holds. */
export function OrganizationSelect({ value, error, onChange, ...props }: Props) {
  const [typed, setTyped] = useState(value.name)
  const [search] = useDebouncedValue(typed === value.name ? '' : typed, SEARCH_DELAY_MS)
  const found = useQuery(organizationsQuery(search))
  const options = [value, ...(found.data ?? []).filter(({ id }) => id !== value.id)]
  return (
    <Select
      label="Organization"
      {...props}
      searchable
      allowDeselect={false}
      data={options.map(({ id, name }) => ({ value: id, label: name }))}
      value={value.id}
      error={error ?? found.error?.message}
      nothingFoundMessage="No organization matches"
      onSearchChange={setTyped}
      onChange={(chosen) => onChange(options.find(({ id }) => id === chosen) ?? value)}
    />
  )
}
