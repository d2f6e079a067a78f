import { type ComponentProps, useEffect, useRef } from 'react'

import { beginEditing, type Editing, endEditing, submitEditing } from '@/api/editing'

interface Props extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  onSubmit: () => void
  /** The latest refusal. Each new one moves the focus to the first field at fault. */
  refusal?: unknown
  busy?: boolean
}

export function Form({ onSubmit, refusal, busy = false, onChange, ...props }: Props) {
  const form = useRef<HTMLFormElement>(null)
  useEffect(() => {
    if (refusal) form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus()
  }, [refusal])

  // A dialog takes its values as it opens. A form on a page follows the API until its first edit.
  const editing = useRef<Editing>(undefined)
  useEffect(() => {
    if (form.current?.closest('[role="dialog"]')) editing.current = beginEditing()
    return () => endEditing(editing.current)
  }, [])
  function edit() {
    if (!editing.current || editing.current.state === 'saved') editing.current = beginEditing()
    return editing.current
  }

  return (
    <form
      {...props}
      ref={form}
      aria-busy={busy}
      onChange={(event) => {
        edit()
        onChange?.(event)
      }}
      onSubmit={(event) => {
        event.preventDefault()
        if (busy) return
        submitEditing(edit())
        onSubmit()
      }}
    />
  )
}
