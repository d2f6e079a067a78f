import { Button, Group, Text, Textarea } from '@mantine/core'
import { useClipboard } from '@mantine/hooks'
import { Check, Copy, Download } from 'lucide-react'

import { download } from '@/ui/download'

import { pemStyles } from './PemField'

interface Props {
  label: string
  fileName: string
  text: string
}

/** A certificate or key, to be copied or saved. */
export function PemFile({ label, ...file }: Props) {
  const clipboard = useClipboard()
  return (
    <div role="group" aria-label={label}>
      <Group gap={4} mb={4}>
        <Text size="sm" fw={500} mr="auto">
          {label}
        </Text>
        {window.isSecureContext && (
          <Button
            size="compact-sm"
            variant="subtle"
            leftSection={clipboard.copied ? <Check size={14} /> : <Copy size={14} />}
            aria-label={`Copy ${label}`}
            onClick={() => clipboard.copy(file.text)}
          >
            {clipboard.copied ? 'Copied' : 'Copy'}
          </Button>
        )}
        <Button
          size="compact-sm"
          variant="subtle"
          leftSection={<Download size={14} />}
          aria-label={`Download ${label}`}
          onClick={() => savePem(file)}
        >
          Download
        </Button>
      </Group>
      <Textarea
        readOnly
        aria-label={label}
        rows={5}
        wrap="off"
        styles={pemStyles}
        value={file.text}
        onFocus={(event) => event.currentTarget.select()}
      />
    </div>
  )
}

export const savePem = ({ text, fileName }: Omit<Props, 'label'>) =>
  download(new Blob([text], { type: 'application/x-pem-file' }), fileName)
