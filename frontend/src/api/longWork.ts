/** Requests that take long enough for the user to wonder. The API says how far each has got. */

export interface Work {
  id: string
  startedAt: number
}

const PATIENCE_MS = 1500
/** Signing in has nobody yet to report to. */
const OF_A_MEMBER = /^\/client\/v4\/(zones|accounts|operator)\b/

let running: Work[] = []
const watchers = new Set<() => void>()

function setRunning(works: Work[]) {
  running = works
  for (const watcher of watchers) watcher()
}

export const oldestWork = () => running[0]

export function watchWork(watcher: () => void) {
  watchers.add(watcher)
  return () => void watchers.delete(watcher)
}

const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('')

/** Reads are left out, since a page shows for itself what it is loading. An export has no such place. */
export async function fetchWithProgress(request: Request) {
  const { pathname } = new URL(request.url)
  if (!OF_A_MEMBER.test(pathname) || (request.method === 'GET' && !pathname.endsWith('/export'))) return fetch(request)
  const work = { id: newId(), startedAt: Date.now() }
  request.headers.set('Selvedge-Progress', work.id)
  const timer = setTimeout(() => setRunning([...running, work]), PATIENCE_MS)
  try {
    return await fetch(request)
  } finally {
    clearTimeout(timer)
    setRunning(running.filter((other) => other !== work))
  }
}
