import { Text } from '@mantine/core'
import { useState } from 'react'

import { expiryOf } from './lifetime'

/** `isRenewed` is for one that renews itself, whose nearing end is no news. */
export function Expiry({ time, isRenewed = false }: { time: string; isRenewed?: boolean }) {
  const [now] = useState(() => new Date())
  const { label, tone } = expiryOf(new Date(time), now)
  const isUrgent = tone === 'bad' || (tone === 'warning' && !isRenewed)
  return (
    <Text
      component="time"
      inherit
      dateTime={time}
      c={isUrgent ? `var(--${tone})` : undefined}
      fw={isUrgent ? 600 : undefined}
    >
      {label}
    </Text>
  )
}
