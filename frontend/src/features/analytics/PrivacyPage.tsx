import { useState } from 'react'

import { may } from '@/api/permissions'
import { SettingSelect } from '@/features/settings/SettingSelect'
import { type SettingValue, useZoneSetting } from '@/features/settings/useZoneSetting'
import { useZone } from '@/features/zones/queries'
import { Confirm } from '@/ui/Confirm'
import { Module } from '@/ui/Module'
import { Notice } from '@/ui/Notice'

type Kept = SettingValue<'visitor_addresses'>

/** From the most kept to the least. */
const choices = [
  { value: 'full', label: 'Kept in full', effect: 'Each visitor’s whole address is recorded.' },
  {
    value: 'truncated',
    label: 'Truncated',
    effect: 'Only the network is recorded: the first 24 bits of an IPv4 address, and 48 of an IPv6 one.',
  },
  { value: 'omitted', label: 'Left out', effect: 'No part of a visitor’s address is recorded.' },
] as const

const choiceOf = (wanted: string | undefined) => choices.find(({ value }) => value === wanted)
const rankOf = (wanted: string | undefined) => choices.findIndex(({ value }) => value === wanted)

const help = (
  <p>
    This holds for the top lists, the live tail, security events, the samples for what-if and the edges’ access logs.
    Rules and rate limits still see the whole address, and so does your origin.
  </p>
)

export function PrivacyPage() {
  const zone = useZone()
  const setting = useZoneSetting('visitor_addresses', (value) => choiceOf(value)?.label.toLowerCase() ?? value)
  const [stricter, setStricter] = useState<Kept>()
  if (!may(zone, 'zone_settings:read')) return <Notice tone="neutral" title="Your roles do not include this setting" />

  const close = () => {
    setStricter(undefined)
    setting.save.reset()
  }
  const set = (value: Kept) => (rankOf(value) > rankOf(setting.saved) ? setStricter(value) : setting.set(value))
  return (
    <Module
      title="Visitors’ addresses"
      description={choiceOf(setting.saved)?.effect ?? 'How much of a visitor’s address is recorded.'}
      control={
        <SettingSelect
          setting={{ ...setting, set, mayEdit: setting.mayEdit && may(zone, 'waf:edit') }}
          options={choices.map(({ value, label }) => ({ value, label }))}
        />
      }
      help={help}
      api={setting.calls}
    >
      {stricter && (
        <Confirm
          title={stricter === 'omitted' ? 'Leave addresses out?' : 'Truncate addresses?'}
          action={stricter === 'omitted' ? 'Leave them out' : 'Truncate them'}
          save={{ ...setting.save, mutate: () => setting.save.mutate(stricter, { onSuccess: close }) }}
          onClose={close}
        >
          This also applies to the addresses that are already in the top lists, security events and samples. Undoing the
          change does not bring those back.
        </Confirm>
      )}
    </Module>
  )
}
