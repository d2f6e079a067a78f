import { useQueryClient } from '@tanstack/react-query'

import { ApiError } from '@/api/errors'

interface Stamped {
  modified_on: string
}

const STALE = 'This has been changed since the page showed it. Close this dialog and edit it again.'

/**
 * A dialog sends its row whole, and took it from a list, which has no ETags. This gives the header for that write,
 * unless it would undo somebody else's, such as a deploy script's disabling of an origin.
 */
export function useUnchanged() {
  const client = useQueryClient()
  return async (opened: Stamped, present: Promise<{ result: Stamped; etag?: string }>) => {
    const { result, etag } = await present
    if (result.modified_on === opened.modified_on) return { 'If-Match': etag }
    await client.invalidateQueries()
    throw new ApiError(412, [{ message: STALE }])
  }
}
