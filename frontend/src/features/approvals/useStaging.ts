import { useSyncExternalStore } from 'react'

import { readStaging, storedStaging, watchStaging } from '@/api/staging'

export const useStaging = (zoneId: string) =>
  readStaging(useSyncExternalStore(watchStaging, () => storedStaging(zoneId)))
