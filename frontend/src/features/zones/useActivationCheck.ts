import { useMutation, useQuery } from '@tanstack/react-query'

import { api, result } from '@/api/client'
import type { Zone } from '@/api/types'

import { zonePath, zoneQuery } from './queries'

/** The check runs in the background, so its result shows as a newer `last_check` on the zone. */
export function useActivationCheck(zone: Zone) {
  const request = useMutation({
    mutationFn: () => result(api.PUT('/zones/{zone_id}/activation_check', { params: zonePath(zone.id) })),
    onMutate: () => ({ checkedBefore: zone.last_check?.checked_on }),
  })
  const isAwaited = request.isSuccess && request.context?.checkedBefore === zone.last_check?.checked_on
  useQuery({ ...zoneQuery(zone.id), refetchInterval: isAwaited ? 700 : 15_000 })
  return {
    start: () => request.mutate(),
    isRunning: request.isPending || isAwaited,
    hasRun: request.isSuccess && !isAwaited,
    error: request.error,
  }
}
