import { Box } from '@mantine/core'

import { answer, api } from '@/api/client'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { useReturnFocus } from '@/ui/useReturnFocus'

import { blankDraft, bodyOf, type Draft } from './draft'
import { recordLabel } from './queries'
import { RecordForm } from './RecordForm'

export function AddRecord({ zone, onClose }: { zone: Zone; onClose: () => void }) {
  useReturnFocus()
  const save = useSave({
    zone,
    send: (draft: Draft) =>
      answer(api.POST('/zones/{zone_id}/dns_records', { params: zonePath(zone.id), body: bodyOf(draft) })),
    summary: (record) => `Added ${recordLabel(record, zone)}`,
    onSaved: onClose,
  })
  return (
    <Box style={{ borderTop: '1px solid var(--line)' }}>
      <RecordForm label="New record" initial={blankDraft} save={save} onCancel={onClose} />
    </Box>
  )
}
