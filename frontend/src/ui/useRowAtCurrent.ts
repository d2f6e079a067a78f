import { useEffect, useRef } from 'react'

/** For a row of links, which on a phone is wider than the screen: keeps the one to the open page in view. */
export function useRowAtCurrent(open: string | undefined) {
  const row = useRef<HTMLElement>(null)
  useEffect(() => {
    row.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' })
  }, [open])
  return row
}
