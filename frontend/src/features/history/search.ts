import { textParam } from '@/ui/search'

/** The change whose dialog is open. */
export function readHistorySearch(params: Record<string, unknown>): { change?: string } {
  const change = textParam(params.change)
  return { change: change && /^[0-9a-f]{32}$/.test(change) ? change : undefined }
}
