import { NativeSelect } from '@mantine/core'

import { SettingControl } from './SettingControl'
import type { Setting } from './useSetting'

interface Props<Value> {
  setting: Setting<Value>
  options: readonly { value: NoInfer<Value>; label: string }[]
}

export function SettingSelect<Value extends string | number>({ setting, options }: Props<Value>) {
  return (
    <SettingControl setting={setting}>
      {(value) => (
        <NativeSelect
          aria-label={setting.label}
          data={options.map((option) => ({ ...option, value: String(option.value) }))}
          value={value}
          disabled={!setting.mayEdit}
          aria-busy={setting.save.isPending}
          onChange={({ currentTarget }) => {
            const chosen = options[currentTarget.selectedIndex]
            if (chosen) setting.set(chosen.value)
          }}
        />
      )}
    </SettingControl>
  )
}
