import type { UseQueryResult } from '@tanstack/react-query'

import type { Answer } from '@/api/client'
import type { ApiCall } from '@/api/curl'
import { may, type Permission } from '@/api/permissions'
import type { ApiMessage, Zone } from '@/api/types'
import { useSave } from '@/features/changes/useSave'
import { showFailure } from '@/ui/toasts'

export type OnOff = 'on' | 'off'

interface Options<Value> {
  zone: Zone
  /** Names the control, also in its receipt. */
  label: string
  needs: Permission
  /** Undefined until it is loaded. */
  saved: Value | undefined
  loadError: Error | null
  send: (value: Value) => Promise<Answer<{ result: unknown; messages: ApiMessage[] }>>
  /** Completes "Set <label> to …". */
  describe?: (value: Value) => string
  calls: ApiCall[]
}

export type Setting<Value> = ReturnType<typeof useSetting<Value>>

/** One value of a zone, wherever the API keeps it. For those under `/settings` there is `useZoneSetting`. */
export function useSetting<Value>({ zone, label, needs, saved, loadError, send, describe, calls }: Options<Value>) {
  const save = useSave({
    zone,
    send,
    summary: (_, value) => {
      const text = describe?.(value) ?? value
      if (text === 'on' || text === 'off') return `Switched ${label} ${String(text)}`
      return typeof text === 'string' ? `Set ${label} to ${text}` : `Saved ${label}`
    },
  })
  return {
    label,
    calls,
    loadError,
    saved,
    /** What a control shows: while a value is being saved, that one. */
    value: save.isPending ? save.variables : saved,
    mayEdit: may(zone, needs),
    /** For a form, which shows a refusal itself. */
    save,
    /** For a control on its own. Disabling it while it saves would drop the keyboard's focus, so it is ignored. */
    set(value: Value) {
      if (!save.isPending) save.mutate(value, { onError: showFailure(`Could not change ${label}`) })
    },
  }
}

interface EnabledOptions extends Pick<Options<OnOff>, 'zone' | 'label' | 'needs'> {
  query: UseQueryResult<{ enabled: boolean }>
  send: (body: { enabled: boolean }) => ReturnType<Options<OnOff>['send']>
  route: Pick<ApiCall, 'method' | 'path'>
}

/** A switch that has a route of its own, which holds `{enabled}`. */
export function useEnabledSetting({ query: { data, error }, send, route, ...rest }: EnabledOptions) {
  return useSetting<OnOff>({
    ...rest,
    saved: data && (data.enabled ? 'on' : 'off'),
    loadError: error,
    send: (value) => send({ enabled: value === 'on' }),
    calls: [
      { title: 'Read it', path: route.path },
      { title: 'Change it', ...route, json: { enabled: data?.enabled } },
    ],
  })
}
