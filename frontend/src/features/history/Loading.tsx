import type { UseQueryResult } from '@tanstack/react-query'

import { Loaded } from '@/ui/Loaded'

/** A query's loading and error states in a dialog, which brings its own margins. */
export function Loading({ query, what }: { query: UseQueryResult; what: string }) {
  if (query.isSuccess) return null
  return (
    <div style={{ marginInline: 'calc(-1 * var(--gutter))' }}>
      <Loaded query={query} what={what}>
        {() => null}
      </Loaded>
    </div>
  )
}
