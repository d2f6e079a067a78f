import { Box, Button, FileButton, Textarea } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { FileUp } from 'lucide-react'
import { useRef } from 'react'

import { verbatim } from '@/ui/inputs'

import { readPemFile } from './pem'

export const pemStyles = { input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: '0.8125rem' } }

interface Props {
  label: string
  /** As it follows BEGIN. */
  kind: 'CERTIFICATE' | 'PRIVATE KEY' | 'CERTIFICATE REQUEST'
  description: string
  value: string
  error?: string
  onChange: (text: string) => void
}

/** Text that is pasted, or comes from a chosen or dropped file. */
export function PemField({ kind, error, onChange, ...props }: Props) {
  const forgetFile = useRef<() => void>(null)
  const read = useMutation({
    mutationFn: (file: File) => readPemFile(file, kind),
    onSuccess: (text) => onChange(text),
    // Choosing the same file again, after correcting it, must count as a change.
    onSettled: () => forgetFile.current?.(),
    gcTime: 0,
  })
  return (
    <Box pos="relative">
      <Textarea
        {...verbatim}
        {...props}
        rows={5}
        wrap="off"
        placeholder={`-----BEGIN ${kind}-----`}
        styles={pemStyles}
        error={read.error?.message ?? error}
        onChange={(event) => {
          read.reset()
          onChange(event.currentTarget.value)
        }}
        onDrop={(event) => {
          const [file] = event.dataTransfer.files
          if (!file) return
          event.preventDefault()
          read.mutate(file)
        }}
      />
      <FileButton
        resetRef={forgetFile}
        inputProps={{ 'aria-label': `${props.label} file` }}
        onChange={(file) => file && read.mutate(file)}
      >
        {(opener) => (
          <Button
            {...opener}
            pos="absolute"
            top={0}
            right={0}
            size="compact-xs"
            variant="subtle"
            leftSection={<FileUp size={14} />}
            aria-label={`Choose a file: ${props.label}`}
          >
            Choose a file
          </Button>
        )}
      </FileButton>
    </Box>
  )
}
