import { useInterval } from '@mantine/hooks'
import { useState } from 'react'

import { timeAgo } from './format'

export function TimeAgo({ time }: { time: string }) {
  const [now, setNow] = useState(() => new Date())
  useInterval(() => setNow(new Date()), 30_000, { autoInvoke: true })
  const date = new Date(time)
  return (
    <time dateTime={time} title={date.toLocaleString(undefined, { dateStyle: 'full', timeStyle: 'long' })}>
      {timeAgo(date, now)}
    </time>
  )
}
