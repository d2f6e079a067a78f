/** The drafts into which this browser tab is staging, one for each site. A reload keeps them. */

export interface Staging {
  accountId: string
  draftId: string
}

export const DRAFT_HEADER = 'Selvedge-Draft'

const ZONE_ROUTE = /\/zones\/([0-9a-f]{32})(\/.*)?$/
/** These observe the live site or store no change, so a draft would only lock the site for them. */
const UNSTAGED =
  /^\/(analytics|dns_traffic|drafts|edges|move|readiness|ssl\/origin_probe|security(?!.*\/exception$))|check$|previews$/

const listeners = new Set<() => void>()
const keyOf = (zoneId: string) => `draft of ${zoneId}`

/** As text, which stays the same between renders. */
export const storedStaging = (zoneId: string) => sessionStorage.getItem(keyOf(zoneId))

export function readStaging(stored: string | null): Staging | undefined {
  const [accountId, draftId] = stored?.split(' ') ?? []
  return accountId && draftId ? { accountId, draftId } : undefined
}

export function setStaging(zoneId: string, staging: Staging | undefined) {
  if (staging) sessionStorage.setItem(keyOf(zoneId), `${staging.accountId} ${staging.draftId}`)
  else sessionStorage.removeItem(keyOf(zoneId))
  for (const listener of listeners) listener()
}

export function watchStaging(listener: () => void) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}

export function directToDraft(request: Request) {
  const [, zoneId, rest = ''] = ZONE_ROUTE.exec(new URL(request.url).pathname) ?? []
  const staging = zoneId && !UNSTAGED.test(rest) ? readStaging(storedStaging(zoneId)) : undefined
  if (!staging) return
  request.headers.set(DRAFT_HEADER, staging.draftId)
  // A draft's rows get new times whenever they are read. Publishing checks that nobody else has changed them.
  request.headers.delete('If-Match')
}
