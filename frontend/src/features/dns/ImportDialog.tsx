import { Button, Group, Modal, Stack, Text } from '@mantine/core'
import { useMediaQuery } from '@mantine/hooks'
import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import type { ImportResult, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { Form } from '@/ui/Form'
import { count, number } from '@/ui/format'
import { Notice } from '@/ui/Notice'
import { useReturnFocus } from '@/ui/useReturnFocus'

import classes from './Import.module.css'
import { ImportSource, noSource, type Source } from './ImportSource'
import { RecordPreview } from './RecordTable'
import { lineAtFault, refuseIfChanged } from './zoneFile'

interface Upload {
  file: Blob
  proxied: boolean
}

/** The file goes as bytes: read as text, its encoding and line ends would be changed on the way. */
async function sendZoneFile(zone: Zone, { file, proxied }: Upload, { dryRun }: { dryRun: boolean }) {
  await refuseIfChanged(file)
  return answer(
    api.POST('/zones/{zone_id}/dns_records/import', {
      params: { ...zonePath(zone.id), query: { dry_run: dryRun } },
      body: { file, proxied },
      bodySerializer: () => {
        const form = new FormData()
        form.set('file', file, `${zone.ascii_name}.zone`)
        form.set('proxied', String(proxied))
        return form
      },
    }),
  )
}

export function ImportDialog({ zone, onClose }: { zone: Zone; onClose: () => void }) {
  useReturnFocus()
  const isPhone = useMediaQuery('(max-width: 48em)', false, { getInitialValueInEffect: false })
  const [source, setSource] = useState(noSource)
  const [faultyLine, setFaultyLine] = useState<string>()
  const preview = useMutation({
    mutationFn: async (upload: Upload) => (await sendZoneFile(zone, upload, { dryRun: true })).data.result,
    onError: async (error, { file }) => setFaultyLine(await lineAtFault(file, error.message)),
  })
  const file = source.way === 'paste' ? source.text && new Blob([source.text]) : source.file
  const changeSource = (changed: Source) => {
    setSource(changed)
    preview.reset()
  }
  return (
    <Modal
      opened
      title="Import DNS records"
      size="56rem"
      fullScreen={isPhone}
      closeOnClickOutside={false}
      onClose={onClose}
    >
      {preview.isSuccess ? (
        <Preview zone={zone} upload={preview.variables} found={preview.data} onBack={preview.reset} onDone={onClose} />
      ) : (
        <Form busy={preview.isPending} onSubmit={() => file && preview.mutate({ file, proxied: source.proxied })}>
          <Stack>
            <ImportSource source={source} onChange={changeSource} />
            {preview.error && (
              <Notice tone="bad" title="This file cannot be imported">
                {preview.error.message}
                {faultyLine && <pre className={classes.line}>{faultyLine}</pre>}
              </Notice>
            )}
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={onClose}>
                Cancel
              </Button>
              <Button type="submit" disabled={!file} loading={preview.isPending}>
                Preview
              </Button>
            </Group>
          </Stack>
        </Form>
      )}
    </Modal>
  )
}

interface PreviewProps {
  zone: Zone
  upload: Upload
  found: ImportResult
  onBack: () => void
  onDone: () => void
}

function Preview({ zone, upload, found: { recs_added, warnings, records }, onBack, onDone }: PreviewProps) {
  const save = useSave({
    zone,
    send: () => sendZoneFile(zone, upload, { dryRun: false }),
    summary: (imported) => `Imported ${count(imported.recs_added, 'record')}`,
    onSaved: onDone,
  })
  return (
    <Stack>
      <Text size="sm" role="status">
        {recs_added === 0
          ? 'The file holds no record that this site lacks.'
          : `${count(recs_added, 'record')} will be added. Nothing has been saved yet.`}
        {records.length < recs_added && ` The first ${number(records.length)} are shown.`}
      </Text>
      {warnings.length > 0 && (
        <Notice tone="warning" title={count(warnings.length, 'warning')}>
          <ul className={classes.warnings} aria-label="Warnings" tabIndex={0}>
            {warnings.map(({ line, message }, index) => (
              <li key={index}>
                {!!line && <b>Line {line}: </b>}
                {message}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {records.length > 0 && (
        <div className={classes.records} role="group" aria-label="Preview" tabIndex={0}>
          <RecordPreview zone={zone} records={records} />
        </div>
      )}
      {save.error && (
        <Notice tone="bad" title="The import failed">
          {save.error.message}
        </Notice>
      )}
      <Group justify="flex-end" gap="xs">
        <Button variant="default" autoFocus disabled={save.isPending} onClick={onBack}>
          Back
        </Button>
        <Button disabled={recs_added === 0} loading={save.isPending} onClick={() => save.mutate()}>
          Import {count(recs_added, 'record')}
        </Button>
      </Group>
    </Stack>
  )
}
