import { Menu } from '@mantine/core'
import { Link, type LinkProps, useRouter } from '@tanstack/react-router'
import { Check, LayoutGrid } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'

import classes from './LinkRow.module.css'

export interface RowLink {
  id: string
  name: string
  icon: ReactNode
  /** Parameters that are left out are those of the present address. */
  target: Pick<LinkProps, 'to' | 'params'>
}

interface Props {
  label: string
  links: RowLink[]
  openId: string | undefined
  className?: string
  linkClassName?: string
}

/** Links to sibling pages. Where they do not all fit, the row scrolls, and a menu at its end lists every one. */
export function LinkRow({ label, links, openId, className, linkClassName }: Props) {
  const { scroller, isCut } = useScroller(openId, links.length)
  const linkProps = ({ id, target }: RowLink) => ({
    ...target,
    activeOptions: { exact: id !== openId, includeSearch: false },
  })
  return (
    <nav className={`${classes.row} ${className ?? ''}`} aria-label={label}>
      <div ref={scroller} className={classes.scroller}>
        {links.map((link) => (
          <Link key={link.id} {...linkProps(link)} className={linkClassName}>
            {link.icon} <span className={classes.name}>{link.name}</span>
          </Link>
        ))}
      </div>
      {isCut && (
        <Menu position="bottom-end" shadow="md" withinPortal={false} withInitialFocusPlaceholder={false}>
          <Menu.Target>
            <button type="button" className={classes.all} aria-label={`All ${label.toLowerCase()}`}>
              <LayoutGrid size={17} />
            </button>
          </Menu.Target>
          <Menu.Dropdown className={classes.menu}>
            {links.map((link) => (
              <Menu.Item
                key={link.id}
                leftSection={link.icon}
                rightSection={link.id === openId && <Check size={15} />}
                renderRoot={(props) => <Link {...linkProps(link)} {...props} />}
              >
                {link.name}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      )}
    </nav>
  )
}

/** Says whether the links need more room than the whole row has, and keeps the open one in view. */
function useScroller(openId: string | undefined, linkCount: number) {
  const scroller = useRef<HTMLDivElement>(null)
  const [isCut, setCut] = useState(false)
  const router = useRouter()
  useEffect(() => {
    const links = scroller.current
    const row = links?.parentElement
    if (!links || !row) return
    const fit = () => {
      setCut(links.scrollWidth > row.clientWidth)
      const open = links.querySelector<HTMLElement>('[aria-current]')
      // Unlike `scrollIntoView`, this leaves alone the page, and the place where Tab starts.
      if (open) links.scrollLeft = open.offsetLeft - (links.clientWidth - open.offsetWidth) / 2
    }
    const observer = new ResizeObserver(fit)
    // The links change their width when the font arrives.
    for (const element of [links, ...links.children]) observer.observe(element)
    // After each move the router puts back the row's former position.
    const unsubscribe = router.subscribe('onRendered', fit)
    return () => {
      observer.disconnect()
      unsubscribe()
    }
  }, [router, openId, linkCount])
  return { scroller, isCut }
}
