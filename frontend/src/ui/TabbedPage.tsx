import { Link, type LinkProps, useMatches } from '@tanstack/react-router'
import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

import { Page } from './Page'
import classes from './TabbedPage.module.css'
import { useRowAtCurrent } from './useRowAtCurrent'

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
  /** The open tab's modules: usually an `<Outlet />`. */
  children: ReactNode
}

/** The tab that the address is at or beneath. Of /profile and /profile/security, the longer wins. */
export function useOpenTab<Item extends Tab>(tabs: readonly Item[]): Item | undefined {
  const path = useMatches({ select: (matches) => `${matches.at(-1)?.fullPath ?? ''}/` })
  return tabs.filter(({ to }) => path.startsWith(`${to}/`)).sort((a, b) => b.to.length - a.to.length)[0]
}

/** A heading and a row of tabs, each with an address of its own. */
export function TabbedPage({ tabs, children, ...page }: Props) {
  return (
    <Page {...page} section={useOpenTab(tabs)?.name}>
      <TabRow label="Sections" tabs={tabs} className={classes.tabs} />
      {children}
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
  const row = useRowAtCurrent(open?.to)
  return (
    <nav ref={row} className={className} aria-label={label}>
      {tabs.map(({ name, icon: Icon, to }) => (
        <Link
          key={name}
          className={classes.tab}
          to={to}
          activeOptions={{ exact: to !== open?.to, includeSearch: false }}
        >
          <Icon size={16} /> {name}
        </Link>
      ))}
    </nav>
  )
}
