import { toneIcons } from '@/ui/Notice'

import classes from './Expression.module.css'
import type { Remark } from './language'

export function Remarks({ remarks, withPlaces = false }: { remarks: Remark[]; withPlaces?: boolean }) {
  return remarks.map(({ severity, from, line, column, cause }) => (
    <Finding key={`${from} ${cause}`} tone={severity === 'error' ? 'bad' : 'warning'}>
      {withPlaces ? `Line ${line}, column ${column}: ${cause}` : cause}
    </Finding>
  ))
}

/** The API marks code with backquotes. */
export function Finding({ tone, children }: { tone: keyof typeof toneIcons; children: string }) {
  const Icon = toneIcons[tone]
  const parts = children.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))
  return (
    <div className={classes.finding} data-tone={tone}>
      <Icon size={15} />
      <span>{parts}</span>
    </div>
  )
}
