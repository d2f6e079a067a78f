import { type LinkProps, useMatches } from '@tanstack/react-router'
import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

import { LinkRow } from './LinkRow'
import { Page } from './Page'
import classes from './TabbedPage.module.css'

export interface Tab {
  name: string
  icon: LucideIcon
  /** Its parameters are those of the present address. */
  to: NonNullable<LinkProps['to']>
}

interface Props {
  title: string
  subject?: string
  description?: ReactNode
  aside?: ReactNode
  tabs: readonly Tab[]
  /** For more tabs than a row has room for: a wide screen lists them beside the content. */
  inColumn?: boolean
  /** The open tab's modules: usually an `<Outlet />`. */
  children: ReactNode
}

/** The tab that the address is at or beneath. Of /profile and /profile/security, the longer wins. */
export function useOpenTab<Item extends Tab>(tabs: readonly Item[]): Item | undefined {
  const path = useMatches({ select: (matches) => `${matches.at(-1)?.fullPath ?? ''}/` })
  return tabs.filter(({ to }) => path.startsWith(`${to}/`)).sort((a, b) => b.to.length - a.to.length)[0]
}

/** A heading and a row of tabs, each with an address of its own. */
export function TabbedPage({ tabs, inColumn, children, ...page }: Props) {
  return (
    <Page {...page} section={useOpenTab(tabs)?.name}>
      <div className={classes.sections} data-column={inColumn}>
        <TabRow label="Sections" tabs={tabs} className={classes.tabs} />
        <div className={classes.section}>{children}</div>
      </div>
    </Page>
  )
}

interface RowProps {
  label: string
  tabs: readonly Tab[]
}

/** The parts of one tab. */
export function InnerTabs(props: RowProps) {
  return <TabRow {...props} className={classes.inner} />
}

function TabRow({ label, tabs, className }: RowProps & { className?: string }) {
  const open = useOpenTab(tabs)
  const links = tabs.map(({ name, icon: Icon, to }) => ({ id: to, name, icon: <Icon size={16} />, target: { to } }))
  return <LinkRow label={label} links={links} openId={open?.to} className={className} linkClassName={classes.tab} />
}
