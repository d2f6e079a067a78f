import { NativeSelect } from '@mantine/core'

const statuses = [
  { code: 301, label: '301 Permanent' },
  { code: 302, label: '302 Temporary' },
  { code: 303, label: '303 See other' },
  { code: 307, label: '307 Temporary, same method' },
  { code: 308, label: '308 Permanent, same method' },
] as const

type Code = (typeof statuses)[number]['code']

interface Props {
  value?: number
  /** One that is not offered here. */
  without?: Code
  onChange: (code: Code) => void
}

export function StatusSelect({ value = 301, without, onChange }: Props) {
  const offered = statuses.filter(({ code }) => code !== without)
  return (
    <NativeSelect
      label="Status"
      flex="1 1 auto"
      data={offered.map(({ code, label }) => ({ value: String(code), label }))}
      value={String(value)}
      onChange={(event) => onChange(offered[event.currentTarget.selectedIndex]?.code ?? 301)}
    />
  )
}
