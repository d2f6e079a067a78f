import { useMutation } from '@tanstack/react-query'
import { Layers } from 'lucide-react'

import { setStaging } from '@/api/staging'
import type { Zone } from '@/api/types'
import { showFailure } from '@/ui/toasts'

import { startDraft } from './queries'
import { useStaging } from './useStaging'

const LABEL = 'Stage several changes'

export function StageButton({ zone, className }: { zone: Zone; className?: string }) {
  const start = useMutation({
    mutationFn: () => startDraft(zone.id),
    onSuccess: ({ id }) => setStaging(zone.id, { accountId: zone.account.id, draftId: id }),
    onError: showFailure('Could not start a draft'),
  })
  if (useStaging(zone.id) || zone.permissions.every((permission) => permission.endsWith(':read'))) return null
  return (
    <button
      type="button"
      className={className}
      aria-label={LABEL}
      title={LABEL}
      disabled={start.isPending}
      onClick={() => start.mutate()}
    >
      <Layers size={17} />
    </button>
  )
}
