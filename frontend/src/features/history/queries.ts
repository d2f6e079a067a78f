import { keepPreviousData, queryOptions } from '@tanstack/react-query'

import { answer, api, body, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

export type Diff = components['schemas']['Diff']
export type Preview = components['schemas']['ReversalPreview']
export type DeletedZone = components['schemas']['DeletedZone']

export interface Wanted {
  zoneId?: string
  search?: string
  before?: string
  page?: number
}

const changePath = (accountId: string, changeId: string) => ({ path: { account_id: accountId, change_id: changeId } })

export const historyFilter = ({ zoneId, search, before, page }: Wanted) => ({ 'zone.id': zoneId, search, before, page })

export const historyQuery = (accountId: string, wanted: Wanted) =>
  queryOptions({
    queryKey: ['zones', 'history', accountId, wanted],
    queryFn: () =>
      body(
        api.GET('/accounts/{account_id}/changes', {
          params: { path: { account_id: accountId }, query: historyFilter(wanted) },
        }),
      ),
    placeholderData: keepPreviousData,
    refetchInterval: 5000,
  })

export const editsQuery = (accountId: string, changeId: string, page: number) =>
  queryOptions({
    queryKey: ['edits', changeId, page],
    queryFn: () =>
      body(
        api.GET('/accounts/{account_id}/changes/{change_id}/edits', {
          params: { ...changePath(accountId, changeId), query: { page } },
        }),
      ),
    placeholderData: keepPreviousData,
  })

export const deletedZonesQuery = (accountId: string, page?: number) =>
  queryOptions({
    queryKey: ['zones', 'deleted', accountId, page],
    queryFn: () =>
      body(
        api.GET('/accounts/{account_id}/deleted_zones', {
          params: { path: { account_id: accountId }, query: { page, per_page: 5 } },
        }),
      ),
    placeholderData: keepPreviousData,
  })

/** A way back, as the two calls that preview it and take it. */
export interface WayBack {
  key: string[]
  /** The label of the button that goes ahead. */
  action: string
  /** Whether products can be left out. */
  isDivisible: boolean
  preview: (leaveOut: string[]) => Promise<Preview>
  send: (leaveOut: string[], previewed: Preview) => ReturnType<typeof sendUndo>
}

export const sendUndo = (accountId: string, changeId: string) =>
  answer(api.POST('/accounts/{account_id}/changes/{change_id}/undo', { params: changePath(accountId, changeId) }))

export const undoing = (accountId: string, changeId: string): WayBack => ({
  key: ['undo', changeId],
  action: 'Undo this change',
  isDivisible: false,
  preview: () =>
    result(
      api.POST('/accounts/{account_id}/changes/{change_id}/undo/preview', { params: changePath(accountId, changeId) }),
    ),
  send: () => sendUndo(accountId, changeId),
})

export function restoring(zoneId: string, change: string): WayBack {
  const params = { path: { zone_id: zoneId } }
  return {
    key: ['restore', change],
    action: 'Restore the site',
    isDivisible: true,
    preview: (leave_out) =>
      result(api.POST('/zones/{zone_id}/restore/preview', { params, body: { change, leave_out } })),
    send: (leave_out, { version }) =>
      answer(api.POST('/zones/{zone_id}/restore', { params, body: { change, leave_out, version } })),
  }
}

export function restoringDeleted(accountId: string, zoneId: string): WayBack {
  const params = { path: { account_id: accountId, deleted_id: zoneId } }
  const path = '/accounts/{account_id}/deleted_zones/{deleted_id}/restore'
  return {
    key: ['deleted', zoneId],
    action: 'Restore the site',
    isDivisible: true,
    preview: (leave_out) => result(api.POST(`${path}/preview`, { params, body: { leave_out } })),
    send: (leave_out) => answer(api.POST(path, { params, body: { leave_out } })),
  }
}
