import { Box, Button } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'

import { answer, api } from '@/api/client'
import { hasStatus } from '@/api/errors'
import type { DnsRecord, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { Confirm } from '@/ui/Confirm'
import { Loaded } from '@/ui/Loaded'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { bodyOf, type Draft, draftOf } from './draft'
import { recordLabel, recordPath, recordToEditQuery } from './queries'
import { RecordForm } from './RecordForm'

interface Props {
  zone: Zone
  onClose: () => void
  onDeleted: () => void
}

export function EditRecord({ recordId, ...props }: Props & { recordId: string }) {
  useReturnFocus()
  const query = useQuery(recordToEditQuery(props.zone, recordId))
  return (
    <Box pt={query.isSuccess ? 0 : 'lg'}>
      <Loaded query={query} what="the record" rows={5}>
        {(version) => <Editor key={version.etag} {...props} {...version} onReload={() => void query.refetch()} />}
      </Loaded>
    </Box>
  )
}

interface EditorProps extends Props {
  record: DnsRecord
  etag?: string
  onReload: () => void
}

function Editor({ zone, record, etag, onClose, onDeleted, onReload }: EditorProps) {
  const [isConfirming, confirmation] = useDisclosure()
  const label = recordLabel(record, zone)
  const request = { params: recordPath(zone, record.id), headers: { 'If-Match': etag } }
  const save = useSave({
    zone,
    send: (draft: Draft) =>
      answer(api.PUT('/zones/{zone_id}/dns_records/{record_id}', { ...request, body: bodyOf(draft) })),
    summary: (saved) => `Saved ${recordLabel(saved, zone)}`,
    onSaved: onClose,
  })
  const remove = useSave({
    zone,
    send: () => answer(api.DELETE('/zones/{zone_id}/dns_records/{record_id}', request)),
    summary: () => `Deleted ${label}`,
    onSaved: onDeleted,
  })
  const reload = (
    <Button size="xs" variant="default" onClick={onReload}>
      Load the latest version
    </Button>
  )
  return (
    <>
      <RecordForm
        label={`Edit ${label}`}
        initial={draftOf(record, zone.ascii_name)}
        save={save}
        remedy={hasStatus(save.error, 412) && reload}
        onCancel={onClose}
        extraAction={
          <Button variant="default" c="var(--bad)" onClick={confirmation.open}>
            Delete
          </Button>
        }
      />
      {isConfirming && (
        <Confirm title={`Delete ${label}?`} action="Delete record" save={remove} onClose={confirmation.close}>
          The edges will stop serving it at once. Resolvers may keep it until its TTL runs out.
        </Confirm>
      )}
    </>
  )
}
