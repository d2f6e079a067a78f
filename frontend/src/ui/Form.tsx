import { type ComponentProps, useEffect, useRef } from 'react'

interface Props extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  onSubmit: () => void
  /** The latest refusal. Each new one moves the focus to the first field at fault. */
  refusal?: unknown
  busy?: boolean
}

export function Form({ onSubmit, refusal, busy = false, ...props }: Props) {
  const form = useRef<HTMLFormElement>(null)
  useEffect(() => {
    if (refusal) form.current?.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus()
  }, [refusal])
  return (
    <form
      {...props}
      ref={form}
      aria-busy={busy}
      onSubmit={(event) => {
        event.preventDefault()
        if (!busy) onSubmit()
      }}
    />
  )
}
