import { Checkbox, Tabs, Text, Textarea } from '@mantine/core'

import { FileDrop } from '@/ui/FileDrop'
import { verbatim } from '@/ui/inputs'

import classes from './Import.module.css'

export interface Source {
  way: 'upload' | 'paste'
  file?: File
  text: string
  proxied: boolean
}

export const noSource: Source = { way: 'upload', text: '', proxied: false }

export function ImportSource({ source, onChange }: { source: Source; onChange: (source: Source) => void }) {
  const change = (part: Partial<Source>) => onChange({ ...source, ...part })
  return (
    <>
      <Text size="sm" c="dimmed">
        Export a zone file (BIND format) from your present DNS host. You will see what it holds before anything is
        saved, and existing records are kept.
      </Text>
      <Tabs value={source.way} onChange={(way) => change({ way: way === 'paste' ? way : 'upload' })}>
        <Tabs.List mb="md">
          <Tabs.Tab value="upload" data-autofocus>
            Upload a file
          </Tabs.Tab>
          <Tabs.Tab value="paste">Paste text</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="upload">
          <FileDrop
            label="Zone file"
            prompt="Drop a zone file here"
            file={source.file}
            onChange={(file) => change({ file })}
          />
        </Tabs.Panel>
        <Tabs.Panel value="paste">
          <Textarea
            {...verbatim}
            aria-label="Zone file text"
            placeholder={'www  3600  IN  A   203.0.113.10\n@    3600  IN  MX  10 mail.example.net.'}
            classNames={{ input: classes.text }}
            wrap="off"
            value={source.text}
            onChange={(event) => change({ text: event.currentTarget.value })}
          />
        </Tabs.Panel>
      </Tabs>
      <Checkbox
        label="Proxy the imported web hosts"
        description="Unless the file says otherwise. The preview shows which records this affects."
        checked={source.proxied}
        onChange={(event) => change({ proxied: event.currentTarget.checked })}
      />
    </>
  )
}
