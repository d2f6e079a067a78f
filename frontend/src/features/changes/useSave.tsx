import { useMutation, useQueryClient } from '@tanstack/react-query'

import type { Answer } from '@/api/client'
import type { ApiMessage, Zone } from '@/api/types'
import { showToast } from '@/ui/toasts'

import { parseLiveHeader } from './progress'
import { Receipt, type Saved } from './Receipt'

const RECEIPT_MS = 8000

interface Options<Input, Result> {
  send: (input: Input) => Promise<Answer<{ result: Result; messages: ApiMessage[] }>>
  /** The zone written to, or where to find it in the result. */
  zone: Zone | ((result: Result) => Zone)
  summary: (result: Result) => string
  /** Runs before the page's data is loaded again, so it can leave a page that no longer exists. */
  onSaved?: (result: Result) => unknown
  onError?: (error: Error) => void
}

/** A write that ends in a receipt, and in fresh data for whatever is on screen. */
export function useSave<Result, Input = void>({ send, zone, summary, onSaved, onError }: Options<Input, Result>) {
  const client = useQueryClient()
  return useMutation({
    mutationFn: send,
    onError,
    onSuccess: async ({ data: { result, messages }, headers }) => {
      const { account, is_served } = typeof zone === 'function' ? zone(result) : zone
      const id = headers.get('Selvedge-Change')
      const live = parseLiveHeader(headers.get('Selvedge-Live'))
      showReceipt({
        summary: summary(result),
        change: id ? { id, accountId: account.id, live, isWithheld: !is_served } : undefined,
        warnings: messages.map(({ message }) => message),
      })
      await onSaved?.(result)
      await client.invalidateQueries({ queryKey: ['zones'] })
    },
  })
}

/** Good news goes away by itself. Anything else stays until it is dismissed, or the next save replaces it. */
function showReceipt(saved: Saved) {
  const { change, warnings } = saved
  const isEverywhere = !change || (!!change.live?.total && change.live.serving === change.live.total)
  showToast({
    role: 'status',
    'aria-label': 'Receipt',
    message: <Receipt {...saved} />,
    autoClose: isEverywhere && warnings.length === 0 ? RECEIPT_MS : false,
  })
}
