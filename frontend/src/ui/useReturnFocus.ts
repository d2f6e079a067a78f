import { useEffect, useState } from 'react'

/** When the calling dialog or editor goes away, the keyboard returns to whatever opened it. */
export function useReturnFocus() {
  const [opener] = useState(() => document.activeElement)
  useEffect(
    () => () => {
      const isFocusLost = document.activeElement === document.body
      if (isFocusLost && opener instanceof HTMLElement) opener.focus()
    },
    [opener],
  )
}
