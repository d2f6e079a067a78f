import { useDebouncedValue } from '@mantine/hooks'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useEffect, useMemo, useState, useSyncExternalStore } from 'react'

import { api, result } from '@/api/client'
import type { components } from '@/api/schema.gen'

import { FrameLink } from './FrameLink'

const TYPING_PAUSE_MS = 100
/** Well within the time for which a preview lasts. */
const RENEWAL_MS = 180_000

interface Wish {
  zoneId: string
  versionId: string
  installId?: string
  options: Record<string, unknown>
  pages: string[]
  /** False where there is nothing to preview, or the member may not. */
  enabled: boolean
}

/** Sends one update at a time, so that the last one typed is the last one stored. */
function updater() {
  let id: string | undefined
  let previous: Promise<unknown> = Promise.resolve()
  return (zoneId: string, body: components['schemas']['AppPreviewInputRequest'], signal: AbortSignal) => {
    const sent = previous.then(async () => {
      signal.throwIfAborted()
      const params = { path: { zone_id: zoneId } }
      const opened = await result(api.POST('/zones/{zone_id}/apps/previews', { params, body: { ...body, id } }))
      id = opened.id ?? undefined
      return opened
    })
    previous = sent.catch(() => undefined)
    return sent
  }
}

export function usePreview({ zoneId, versionId, installId, options, pages, enabled }: Wish) {
  const [{ link, update }] = useState(() => ({ link: new FrameLink(), update: updater() }))
  const frame = useSyncExternalStore(link.subscribe, link.snapshot)
  const text = JSON.stringify({ options, pages })
  const [settled] = useDebouncedValue(text, TYPING_PAUSE_MS)
  // oxlint-disable-next-line typescript/no-unsafe-return -- written just above
  const typed = useMemo((): Pick<Wish, 'options' | 'pages'> => JSON.parse(settled), [settled])
  const body = { version_id: versionId, install_id: installId, host: frame.host, ...typed }

  const query = useQuery({
    queryKey: ['app-preview', zoneId, body],
    queryFn: ({ signal }) => update(zoneId, body, signal),
    enabled,
    placeholderData: keepPreviousData,
    refetchInterval: RENEWAL_MS,
    refetchOnWindowFocus: true,
    // Going back to earlier options is an update too.
    staleTime: 0,
    gcTime: 0,
    retry: false,
  })
  // A refusal, as of a pattern that is half typed, leaves the last good preview in place.
  const [opened, setOpened] = useState(query.data)
  if (query.data && query.data !== opened) setOpened(query.data)

  useEffect(() => {
    if (opened) link.show(opened)
  }, [link, opened])
  useEffect(() => link.cancelPick, [link])

  return {
    link,
    frame,
    opened,
    error: query.error,
    /** Renews the preview first, in case it has ended. */
    reload: () => void query.refetch().then(link.reload),
    isHidden: opened?.status === 'hidden',
    pickElement: opened?.status === 'open' ? link.pickElement : undefined,
  }
}

export type Preview = ReturnType<typeof usePreview>
