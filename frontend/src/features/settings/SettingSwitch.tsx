import { Switch } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import type { ReactNode } from 'react'

import { Confirm } from '@/ui/Confirm'

import { SettingControl } from './SettingControl'
import type { OnOff, Setting } from './useSetting'

interface Props {
  setting: Setting<OnOff>
  /** What switching it off would break. It is then asked first. */
  offWarning?: ReactNode
}

export function SettingSwitch({ setting, offWarning }: Props) {
  const { label, save } = setting
  const [isConfirming, confirmation] = useDisclosure(false, { onOpen: save.reset })
  const switchOff = () => save.mutate('off', { onSuccess: confirmation.close })
  return (
    <SettingControl setting={setting}>
      {(value) => (
        <>
          <Switch
            size="md"
            aria-label={label}
            label={value === 'on' ? 'On' : 'Off'}
            labelPosition="left"
            styles={{ label: { fontSize: 'var(--mantine-font-size-sm)' } }}
            checked={value === 'on'}
            disabled={!setting.mayEdit}
            aria-busy={save.isPending}
            onChange={() => {
              if (value === 'on' && offWarning && !save.isPending) confirmation.open()
              else setting.set(value === 'on' ? 'off' : 'on')
            }}
          />
          {isConfirming && (
            <Confirm
              title={`Switch ${label} off?`}
              action="Switch off"
              save={{ ...save, mutate: switchOff }}
              onClose={confirmation.close}
            >
              {offWarning}
            </Confirm>
          )}
        </>
      )}
    </SettingControl>
  )
}
