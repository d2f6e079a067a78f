import type { ReactNode } from 'react'

import classes from './Status.module.css'

export type Tone = 'good' | 'warning' | 'bad' | 'neutral' | 'info'

export interface StatusLook {
  tone: Tone
  label: ReactNode
}

export function Status({ tone, label }: StatusLook) {
  return (
    <span className={classes.status} data-tone={tone}>
      {label}
    </span>
  )
}
