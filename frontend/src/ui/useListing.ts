import { useNavigate, useSearch } from '@tanstack/react-router'

import { pageParam, textParam } from './search'

type Params = Record<string, string | number | undefined>

const LONGEST_SEARCH = 254

/**
 * A list's filters and page, kept in the address, so that a link, a reload and Back show the same rows. A page with
 * several lists names a parameter for the page of each.
 */
export function useListing(pageName = 'page') {
  const params: Record<string, unknown> = useSearch({ strict: false })
  const navigate = useNavigate()
  const show = (changed: Params, replace: boolean) =>
    void navigate({ to: '.', search: (kept) => ({ ...kept, ...changed }), replace, resetScroll: false })
  return {
    params,
    search: textParam(params.search)?.slice(0, LONGEST_SEARCH),
    page: pageParam(params[pageName]),
    /** Starts again at the first page. Typing a search leaves no trail for Back. */
    narrow: (filters: Params) => show({ ...filters, [pageName]: undefined }, true),
    turnTo: (page: number, { replace = false } = {}) => show({ [pageName]: pageParam(page) }, replace),
  }
}
