/** Where a request waits while a dialog asks the user to confirm who they are. */

let waiting: ((isProved: boolean) => void)[] = []
const listeners = new Set<() => void>()

function setWaiting(next: typeof waiting) {
  waiting = next
  for (const listener of listeners) listener()
}

/** False if the user declines, or no dialog is there to ask them. Requests that wait together share one dialog. */
export const askForProof = () =>
  new Promise<boolean>((resolve) => {
    if (listeners.size === 0) resolve(false)
    else setWaiting([...waiting, resolve])
  })

export function settleProof(isProved: boolean) {
  for (const resolve of waiting) resolve(isProved)
  setWaiting([])
}

export const isProofWanted = () => waiting.length > 0

export function watchProof(listener: () => void) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}
