import { Stack, TextInput, type TextInputProps } from '@mantine/core'
import type { ReactNode } from 'react'

import classes from './Editor.module.css'

interface SectionProps {
  title: string
  disabled?: boolean
  children: ReactNode
}

export function Section({ title, disabled, children }: SectionProps) {
  return (
    <fieldset className={classes.section} disabled={disabled}>
      <legend>{title}</legend>
      <Stack gap="sm">{children}</Stack>
    </fieldset>
  )
}

interface NumberProps extends Omit<TextInputProps, 'value' | 'onChange'> {
  /** NaN while the field is empty, which the form does not let through. */
  value: number
  onChange: (value: number) => void
}

export function WholeNumber({ value, onChange, ...props }: NumberProps) {
  return (
    <TextInput
      {...props}
      type="number"
      required
      withAsterisk={false}
      value={Number.isNaN(value) ? '' : value}
      onChange={(event) => onChange(event.currentTarget.valueAsNumber)}
    />
  )
}
