import { useMutation, useQueryClient } from '@tanstack/react-query'

import { Report, showFailure, showToast } from '@/ui/toasts'

interface Options<Input, Result> {
  send: (input: Input) => Promise<Result>
  summary: (result: Result, input: Input) => string
  /** Runs before the page's data is loaded again, so it can leave a page that no longer exists. */
  onSaved?: (result: Result) => unknown
  /** The title of the toast for a refusal, where no form shows it. */
  failure?: string
}

/** A write to an organization or its members. Any of these can change what the user may see, so all is loaded again. */
export function useWrite<Result, Input = void>({ send, summary, onSaved, failure }: Options<Input, Result>) {
  const client = useQueryClient()
  return useMutation({
    mutationFn: send,
    onError: failure ? showFailure(failure) : undefined,
    onSuccess: async (result, input) => {
      showToast({ role: 'status', message: <Report tone="good" title={summary(result, input)} /> })
      await onSaved?.(result)
      await client.invalidateQueries()
    },
  })
}
