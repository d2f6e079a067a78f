import { Button, Group, NativeSelect } from '@mantine/core'
import { Plus } from 'lucide-react'

import type { components } from '@/api/schema.gen'
import { WholeNumber } from '@/features/firewall/rules/fields'
import { RowButton } from '@/ui/RowButton'

import { UNCHANGED, unlessNone } from './values'

type StatusTtl = components['schemas']['StatusTtl']

const YEAR = 31_536_000

interface Ttl<Mode> {
  mode: Mode
  default?: number
}

interface Props<Mode> {
  keeper: string
  modes: readonly { value: Mode; label: string }[]
  value?: Ttl<Mode>
  error?: string
  onChange: (value?: Ttl<Mode>) => void
}

export function TtlField<Mode extends string>({ keeper, modes, value, error, onChange }: Props<Mode>) {
  return (
    <Group align="flex-start" gap="xs">
      <NativeSelect
        label={`${keeper} TTL`}
        flex="3 1 18rem"
        data={[UNCHANGED, ...modes]}
        value={value?.mode ?? ''}
        onChange={(event) => {
          const mode = modes[event.currentTarget.selectedIndex - 1]?.value
          onChange(mode && { mode, default: mode === 'override_origin' ? 3600 : undefined })
        }}
      />
      {value?.mode === 'override_origin' && (
        <WholeNumber
          label={`Seconds in the ${keeper.toLowerCase()}`}
          flex="1 1 10rem"
          min={0}
          max={YEAR}
          value={value.default ?? NaN}
          error={error}
          onChange={(seconds) => onChange({ ...value, default: seconds })}
        />
      )}
    </Group>
  )
}

interface ListProps {
  rows: StatusTtl[]
  disabled: boolean
  onChange: (rows?: StatusTtl[]) => void
}

export function StatusTtls({ rows, disabled, onChange }: ListProps) {
  return (
    <>
      {rows.map((row, index) => (
        <StatusRow
          key={index}
          label={`Exception ${index + 1}`}
          row={row}
          onChange={(changed) => onChange(rows.with(index, changed))}
          onDelete={disabled ? undefined : () => onChange(unlessNone(rows.toSpliced(index, 1)))}
        />
      ))}
      {!disabled && (
        <div>
          <Button
            size="xs"
            variant="default"
            leftSection={<Plus size={14} />}
            onClick={() => onChange([...rows, { status_code: 404, value: 60 }])}
          >
            Exception by status
          </Button>
        </div>
      )}
    </>
  )
}

interface RowProps {
  label: string
  row: StatusTtl
  onChange: (row: StatusTtl) => void
  onDelete?: () => void
}

function StatusRow({ label, row, onChange, onDelete }: RowProps) {
  const { status_code: code, status_code_range: { from = code ?? 100, to = code ?? 999 } = {}, value } = row
  const status = { flex: '1 1 6rem', min: 100, max: 999 }
  return (
    <Group role="group" aria-label={label} align="flex-end" gap="xs">
      <WholeNumber
        {...status}
        label="From status"
        value={from}
        onChange={(first) => onChange({ status_code_range: { from: first, to }, value })}
      />
      <WholeNumber
        {...status}
        label="To status"
        min={from || 100}
        value={to}
        onChange={(last) => onChange({ status_code_range: { from, to: last }, value })}
      />
      <WholeNumber
        label="Seconds, or -1 to store nothing"
        flex="2 1 14rem"
        min={-1}
        max={YEAR}
        value={value}
        onChange={(seconds) => onChange({ ...row, value: seconds })}
      />
      {onDelete && <RowButton verb="Delete" subject={label.toLowerCase()} onClick={onDelete} />}
    </Group>
  )
}
