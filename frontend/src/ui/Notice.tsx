import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'

import classes from './Notice.module.css'
import type { Tone } from './Status'

export const toneIcons = { good: CircleCheck, warning: TriangleAlert, bad: CircleAlert, neutral: Info, info: Info }

interface Props {
  tone: Tone
  title?: ReactNode
  action?: ReactNode
  children?: ReactNode
}

export function Notice({ tone, title, action, children }: Props) {
  const Icon = toneIcons[tone]
  return (
    <div className={classes.notice} data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      <Icon size={18} className={classes.icon} />
      <div className={classes.content}>
        <div className={classes.text}>
          {title && <div className={classes.title}>{title}</div>}
          {children}
        </div>
        {action}
      </div>
    </div>
  )
}
