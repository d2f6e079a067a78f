import { Button } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { Download } from 'lucide-react'

import { api, body } from '@/api/client'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'
import { download } from '@/ui/download'
import { showFailure } from '@/ui/toasts'

export function ExportButton({ zone }: { zone: Zone }) {
  const exporting = useMutation({
    mutationFn: () =>
      body(api.GET('/zones/{zone_id}/dns_records/export', { params: zonePath(zone.id), parseAs: 'blob' })),
    onSuccess: (file) => download(file, `${zone.ascii_name}.zone`),
    onError: showFailure('Could not export the records'),
  })
  return (
    <Button
      variant="default"
      leftSection={<Download size={15} />}
      loading={exporting.isPending}
      onClick={() => exporting.mutate()}
    >
      Export
    </Button>
  )
}
