import { useMutation, useQueryClient } from '@tanstack/react-query'
import type { ReactNode } from 'react'

import type { Answer } from '@/api/client'
import { DRAFT_HEADER } from '@/api/staging'
import type { ApiMessage, Zone } from '@/api/types'
import { showToast } from '@/ui/toasts'

import { parseLiveHeader } from './progress'
import { Receipt, type Saved } from './Receipt'

const RECEIPT_MS = 8000

/** What is written to. For a zone, that may be found in the result. */
export type Target<Result = unknown> =
  { zone: Zone | ((result: Result) => Zone) } | { organization: { id: string } } | { platform: true }

interface Options<Input, Result> {
  send: (input: Input) => Promise<Answer<{ result: Result; messages: ApiMessage[] }>>
  summary: (result: Result, input: Input) => string
  /** A link on the receipt, to where the change can be seen. */
  offer?: (result: Result) => ReactNode
  /** Runs before the page's data is loaded again, so it can leave a page that no longer exists. */
  onSaved?: (result: Result) => unknown
  onError?: (error: Error) => void
  /** What is sent or received must not stay in memory after the dialog that asked for it. */
  holdsSecret?: boolean
  /** The write only orders some work, so that "live" would promise too much. */
  isOnlyBegun?: boolean
}

/** A write that ends in a receipt, and in fresh data for whatever is on screen. */
export function useSave<Result, Input = void>(options: Options<Input, Result> & Target<Result>) {
  const { send, summary, offer, onSaved, onError, holdsSecret, isOnlyBegun } = options
  const client = useQueryClient()
  return useMutation({
    mutationFn: send,
    onError,
    ...(holdsSecret && { gcTime: 0 }),
    onSuccess: async ({ data: { result, messages }, headers }, input) => {
      const id = headers.get('Selvedge-Change')
      const live = parseLiveHeader(headers.get('Selvedge-Live'))
      showReceipt({
        summary: summary(result, input),
        change: id && !isOnlyBegun ? { id, live, ...placeOf(options, result) } : undefined,
        isStaged: headers.has(DRAFT_HEADER),
        warnings: messages.map(({ message }) => message),
        offer: offer?.(result),
      })
      await onSaved?.(result)
      await client.invalidateQueries('zone' in options ? { queryKey: ['zones'] } : {})
    },
  })
}

function placeOf<Result>(target: Target<Result>, result: Result) {
  if ('platform' in target) return {}
  if ('organization' in target) return { accountId: target.organization.id }
  const { account, is_served, suspended_for } = typeof target.zone === 'function' ? target.zone(result) : target.zone
  return { accountId: account.id, isWithheld: !is_served || suspended_for !== '' }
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
