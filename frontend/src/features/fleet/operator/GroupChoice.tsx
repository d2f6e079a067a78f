import { NativeSelect } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'

import { groupsQuery } from './queries'

export function GroupChoice({ value, onChange }: { value: string | null; onChange: (id: string | null) => void }) {
  const groups = useQuery(groupsQuery)
  const options = (groups.data ?? []).map(({ id, name }) => ({ value: id, label: name }))
  return (
    <NativeSelect
      label="Group"
      data={[{ value: '', label: 'None' }, ...options]}
      value={value ?? ''}
      error={groups.error?.message}
      onChange={(event) => onChange(event.currentTarget.value || null)}
    />
  )
}
