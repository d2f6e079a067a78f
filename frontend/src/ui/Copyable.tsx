import { ActionIcon, VisuallyHidden } from '@mantine/core'
import { useClipboard } from '@mantine/hooks'
import { Check, Copy } from 'lucide-react'

import classes from './Copyable.module.css'

/** A command or value to be pasted elsewhere. `label` names it: "Copy <label>". */
export function Copyable({ label, text }: { label: string; text: string }) {
  const clipboard = useClipboard()
  return (
    <div className={classes.box} role="group" aria-label={label}>
      <pre className={classes.text}>{text}</pre>
      {/* Browsers offer no clipboard over plain HTTP; a click on the text still selects all of it. */}
      {window.isSecureContext && (
        <ActionIcon variant="subtle" aria-label={`Copy ${label}`} onClick={() => clipboard.copy(text)}>
          {clipboard.copied ? <Check size={15} /> : <Copy size={15} />}
        </ActionIcon>
      )}
      <VisuallyHidden aria-live="polite">{clipboard.copied && 'Copied'}</VisuallyHidden>
    </div>
  )
}
