import type { ReactNode } from 'react'

import classes from './Rows.module.css'

export function Rows({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul className={classes.rows} aria-label={label}>
      {children}
    </ul>
  )
}

interface RowProps {
  icon: ReactNode
  /** A link here makes the whole row its target. */
  title: ReactNode
  detail?: ReactNode
  aside: ReactNode
}

export function Row({ icon, title, detail, aside }: RowProps) {
  return (
    <li className={classes.row}>
      <span className={classes.icon}>{icon}</span>
      <div className={classes.content}>
        <div className={classes.text}>
          <div className={classes.title}>{title}</div>
          {detail && <div className={classes.detail}>{detail}</div>}
        </div>
        {aside}
      </div>
    </li>
  )
}
