import { NativeSelect } from '@mantine/core'

import { SettingControl } from './SettingControl'
import type { Setting } from './useSetting'

interface Props<Value> {
  setting: Setting<Value>
  options: readonly { value: NoInfer<Value>; label: string }[]
}

export function SettingSelect<Value extends string>({ setting, options }: Props<Value>) {
  return (
    <SettingControl setting={setting}>
      {(value) => (
        <NativeSelect
          aria-label={setting.label}
          data={[...options]}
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
