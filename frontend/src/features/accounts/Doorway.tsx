import { Text, Title } from '@mantine/core'
import type { ReactNode } from 'react'

import { Logo } from '@/ui/Logo'
import { DocumentTitle } from '@/ui/Page'

import classes from './Doorway.module.css'

interface Props {
  title: string
  description?: ReactNode
  /** Where else to go from here. */
  footer?: ReactNode
  children?: ReactNode
}

/** The frame of every page that needs no sign-in. */
export function Doorway({ title, description, footer, children }: Props) {
  return (
    <div className={classes.page}>
      <DocumentTitle parts={[title]} />
      <header className={classes.cloth}>
        <Logo />
        <div className={classes.pitch}>
          <p className={classes.headline}>Your own edge, woven in.</p>
          <p className={classes.promise}>
            DNS and a reverse proxy on servers you run. Every change is checked before it is saved, and comes with a
            receipt from the edges that serve it.
          </p>
        </div>
      </header>
      <main className={classes.main}>
        <div className={classes.form}>
          <Title order={1}>{title}</Title>
          <Text c="dimmed" mt={4} mb="xl">
            {description}
          </Text>
          {children}
          {footer && <div className={classes.footer}>{footer}</div>}
        </div>
      </main>
    </div>
  )
}
