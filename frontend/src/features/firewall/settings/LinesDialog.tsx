import { Group, Textarea, type TextareaProps } from '@mantine/core'
import { useState } from 'react'

import { FormDialog } from '@/ui/FormDialog'
import { verbatim } from '@/ui/inputs'
import { ModuleBody } from '@/ui/Module'

import { VisitorText } from '../events/VisitorText'
import { refusalOf, wordsOf } from './lines'

export function LinesInput(props: TextareaProps) {
  return (
    <Textarea
      {...verbatim}
      rows={4}
      resize="vertical"
      styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
      {...props}
    />
  )
}

interface Props extends Pick<TextareaProps, 'description' | 'placeholder'> {
  label: string
  saved: readonly string[]
  /** Besides white space. */
  separator?: RegExp
  save: { isPending: boolean; error: Error | null }
  onSubmit: (lines: string[]) => void
  onClose: () => void
}

/** Edits a setting that is a short list. */
export function LinesDialog({ saved, separator, save, onSubmit, onClose, ...input }: Props) {
  const [text, setText] = useState(() => saved.join('\n'))
  const [sent, setSent] = useState<string[]>()
  const submit = () => {
    const lines = wordsOf(separator ? text.split(separator).join(' ') : text)
    setSent(lines)
    onSubmit(lines)
  }
  return (
    <FormDialog
      size="lg"
      title={`Change ${input.label.toLowerCase()}`}
      action="Save"
      save={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <LinesInput
        {...input}
        data-autofocus
        rows={6}
        value={text}
        error={refusalOf(save.error, sent)}
        onChange={(event) => setText(event.currentTarget.value)}
      />
    </FormDialog>
  )
}

export function SavedLines({ lines = [] }: { lines?: readonly string[] }) {
  if (lines.length === 0) return null
  return (
    <ModuleBody>
      <Group gap="4px 20px" fz="sm">
        {lines.map((line, index) => (
          <VisitorText key={index}>{line}</VisitorText>
        ))}
      </Group>
    </ModuleBody>
  )
}
