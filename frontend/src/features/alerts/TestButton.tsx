import { useMutation, useQueryClient } from '@tanstack/react-query'

import { useOrganization } from '@/features/organizations/useOrganization'
import { RowButton } from '@/ui/RowButton'
import { Report, showFailure, showToast } from '@/ui/toasts'

export function TestButton({ subject, send }: { subject: string; send: () => Promise<unknown> }) {
  const { id } = useOrganization()
  const client = useQueryClient()
  const test = useMutation({
    mutationFn: send,
    onSuccess: () => {
      showToast({
        role: 'status',
        message: <Report tone="info" title="A test is on its way" lines={['Deliveries shows whether it arrives.']} />,
      })
      return client.invalidateQueries({ queryKey: ['organization', id, 'alert deliveries'] })
    },
    onError: showFailure('No test was sent'),
  })
  return <RowButton verb="Test" subject={subject} loading={test.isPending} onClick={() => test.mutate()} />
}
