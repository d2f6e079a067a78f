import { NativeSelect, type NativeSelectProps } from '@mantine/core'

import { isChallenge } from '../rules/wording'
import type { Action } from './tuning'

interface Props extends Omit<NativeSelectProps, 'value' | 'onChange'> {
  value: Action | undefined
  /** Offers to have no action, by this name. */
  unset?: string
  onChange: (action: Action | undefined) => void
}

export function ActionSelect({ value, unset, onChange, ...props }: Props) {
  const options: { action?: Action; label: string }[] = [
    ...(unset ? [{ label: unset }] : []),
    { action: 'log', label: 'Log only' },
    { action: value && isChallenge(value) ? value : 'managed_challenge', label: 'Challenge' },
    { action: 'block', label: 'Block' },
  ]
  return (
    <NativeSelect
      {...props}
      data={options.map(({ action = '', label }) => ({ value: action, label }))}
      value={value ?? ''}
      onChange={(event) => onChange(options[event.currentTarget.selectedIndex]?.action)}
    />
  )
}
