import { Button } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { Swords } from 'lucide-react'

import { api, result } from '@/api/client'
import { may } from '@/api/permissions'
import type { Zone } from '@/api/types'
import { zonePath } from '@/features/zones/queries'
import { count, list, number } from '@/ui/format'
import { Report, showFailure, showToast } from '@/ui/toasts'

import { demoTrafficQuery } from './queries'

/** Only the local stack offers it, for a site whose origin is on the same machine. */
export function DemoTraffic({ zone, onSent }: { zone: Zone; onSent?: () => void }) {
  const mayEdit = may(zone, 'waf:edit')
  const offer = useQuery({ ...demoTrafficQuery(zone), enabled: mayEdit })
  const send = useMutation({
    mutationFn: () => result(api.POST('/zones/{zone_id}/security/demo_traffic', { params: zonePath(zone.id) })),
    onError: showFailure('Could not send the sample traffic'),
    onSuccess: ({ host, sent, statuses }) => {
      const answers = Object.entries(statuses).map(([status, times]) => `${number(times)} with ${status}`)
      const lines = [`The edge answered ${list(answers)}.`, 'They show here within seconds.']
      const message = <Report tone="good" title={`Sent ${count(sent, 'request')} to ${host}`} lines={lines} />
      showToast({ role: 'status', message })
      onSent?.()
    },
  })
  if (!mayEdit || !offer.data?.is_available) return null
  return (
    <Button variant="default" leftSection={<Swords size={16} />} loading={send.isPending} onClick={() => send.mutate()}>
      Send sample traffic and attacks
    </Button>
  )
}
