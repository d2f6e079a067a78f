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
  /** Goes beneath the rest, at its full width. */
  children?: ReactNode
}

export function Row({ icon, title, detail, aside, children }: RowProps) {
  return (
    <li className={classes.row}>
      <span className={classes.icon}>{icon}</span>
      <div className={classes.content}>
        <div className={classes.text}>
          <div className={classes.title}>{title}</div>
          {detail && <div className={classes.detail}>{detail}</div>}
        </div>
        {aside}
        {children && <div className={classes.more}>{children}</div>}
      </div>
    </li>
  )
}

/** For a list that is usually empty, where a whole `Empty` would be too loud. */
export function NoRows({ children }: { children: ReactNode }) {
  return <div className={`${classes.row} ${classes.detail}`}>{children}</div>
}
