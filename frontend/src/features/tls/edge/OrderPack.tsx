import { NativeSelect } from '@mantine/core'
import { useState } from 'react'

import { answer, api } from '@/api/client'
import { formErrors } from '@/api/errors'
import type { Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { zonePath } from '@/features/zones/queries'
import { some } from '@/ui/format'
import { FormDialog } from '@/ui/FormDialog'

import { HostsInput } from '../Hosts'

const methods = [
  { value: 'txt', label: 'DNS (recommended)' },
  { value: 'http', label: 'HTTP' },
]

export function OrderPack({ zone, onClose }: { zone: Zone; onClose: () => void }) {
  const [hosts, setHosts] = useState<string[]>([])
  const [validation_method, setMethod] = useState<'txt' | 'http'>('txt')
  const body = { type: 'advanced', hosts, validation_method } as const
  const save = useSave({
    zone,
    send: () => answer(api.POST('/zones/{zone_id}/ssl/certificate_packs/order', { params: zonePath(zone.id), body })),
    summary: (pack) => `Ordered a pack for ${some(pack.hosts)}`,
    onSaved: onClose,
    isOnlyBegun: true,
  })
  const errors = formErrors(save.error, ['/hosts', '/validation_method'])
  return (
    <FormDialog
      size="lg"
      title="Order a certificate pack"
      action="Order"
      save={save}
      problem={errors.rest}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <HostsInput required data-autofocus initial={hosts} error={errors.fields['/hosts']} onChange={setHosts} />
      <NativeSelect
        label="Validate by"
        description="The edges take care of both. HTTP works only for proxied names, and not for wildcards."
        data={methods}
        value={validation_method}
        error={errors.fields['/validation_method']}
        onChange={(event) => setMethod(event.currentTarget.value === 'http' ? 'http' : 'txt')}
      />
    </FormDialog>
  )
}
