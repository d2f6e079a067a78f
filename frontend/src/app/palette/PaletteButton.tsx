import { useDisclosure, useHotkeys } from '@mantine/hooks'
import { Search } from 'lucide-react'
import { lazy, Suspense } from 'react'

import type { Zone } from '@/api/types'

import classes from './PaletteButton.module.css'

const Palette = lazy(async () => ({ default: (await import('./Palette')).Palette }))

const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent)

export function PaletteButton({ zone }: { zone?: Zone }) {
  const [isOpen, { open, close }] = useDisclosure()
  // Not over another dialog, whose unsaved fields a move to another page would lose.
  const openAlone = () => document.querySelector('[aria-modal="true"]') ?? open()
  useHotkeys([['mod+K', openAlone]], [])
  return (
    <>
      <button
        type="button"
        className={classes.button}
        aria-label="Search everything"
        aria-haspopup="dialog"
        aria-keyshortcuts={isApple ? 'Meta+K' : 'Control+K'}
        onClick={open}
      >
        <Search size={16} />
        <span data-keys={isApple ? '⌘K' : 'Ctrl K'}>Search</span>
      </button>
      <Suspense>{isOpen && <Palette zone={zone} onClose={close} />}</Suspense>
    </>
  )
}
