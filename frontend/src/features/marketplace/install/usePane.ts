import { useRef } from 'react'

import { usePreview } from '../preview/usePreview'

/** A preview and its pane, which is brought into view before an element is picked in it. */
export function usePane(wish: Parameters<typeof usePreview>[0]) {
  const pane = useRef<HTMLDivElement>(null)
  const preview = usePreview(wish)
  const showPane = () => pane.current?.scrollIntoView({ block: 'nearest' })
  const { pickElement } = preview
  const pickInView =
    pickElement &&
    (() => {
      showPane()
      return pickElement()
    })
  return { preview, pane, hasPane: wish.enabled && !preview.isHidden, showPane, pickInView }
}
