import { Text } from '@mantine/core'
import { FileCheck, FileUp } from 'lucide-react'

import classes from './FileDrop.module.css'
import { count } from './format'

interface Props {
  label: string
  /** Such as "Drop a zone file here". */
  prompt: string
  file: File | undefined
  onChange: (file: File | undefined) => void
}

export function FileDrop({ label, prompt, file, onChange }: Props) {
  return (
    <div className={classes.drop}>
      {file ? <FileCheck size={28} /> : <FileUp size={28} />}
      <Text fw={600}>{file ? file.name : prompt}</Text>
      <Text size="sm" c="dimmed">
        {file ? count(file.size, 'byte') : 'or click to choose one'}
      </Text>
      <input
        type="file"
        aria-label={label}
        onChange={({ currentTarget }) => {
          onChange(currentTarget.files?.[0] ?? file)
          // Choosing the same file again, after correcting it, must count as a change.
          currentTarget.value = ''
        }}
      />
    </div>
  )
}
