import { Skeleton, Textarea } from '@mantine/core'
import { lazy, Suspense } from 'react'

import { verbatim } from '@/ui/inputs'

import type { EditorProps } from './CodeEditor'

/** After an upgrade the old script is gone. Failing for that would take the whole draft along. */
const Editor = lazy(() => import('./CodeEditor').catch(() => ({ default: PlainEditor })))

function PlainEditor({ label, initial, onChange, isInvalid, describedBy }: EditorProps) {
  return (
    <Textarea
      {...verbatim}
      aria-label={label}
      aria-describedby={describedBy}
      rows={4}
      ff="monospace"
      error={isInvalid}
      defaultValue={initial}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  )
}

export const EditorSkeleton = () => <Skeleton role="status" aria-label="Loading the editor" height={96} />

export function TextEditor(props: EditorProps) {
  return (
    <Suspense fallback={<EditorSkeleton />}>
      <Editor {...props} />
    </Suspense>
  )
}
