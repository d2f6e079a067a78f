import type { OriginProbe } from '@/api/types'
import { some } from '@/ui/format'

import { type Mode, modeLabel } from '../modes'

interface Objection {
  title: string
  text: string
}

/** What the probe of the origins says against a mode. An origin that did not answer at all says nothing. */
export function objectionTo(mode: Mode, origins: OriginProbe['origins']): Objection | undefined {
  if (mode === 'off' || mode === 'flexible') {
    const hosts = origins.filter((origin) => origin.redirects_to_https).map(({ host }) => host)
    if (hosts.length > 0) {
      const cause = `The origin of ${some(hosts)} redirects HTTP to HTTPS, and this mode always reaches it over HTTP.`
      return {
        title: `${modeLabel(mode)} makes a redirect loop`,
        text: `${cause} Choose Full, or take the redirect off the origin.`,
      }
    }
  }
  const needed = mode === 'off' ? 'flexible' : mode
  const failing = origins.filter(({ modes }) => modes.length > 0 && !modes.includes(needed))
  const [first] = failing
  return (
    first && {
      title: `${modeLabel(mode)} does not work for ${some(failing.map(({ host }) => host))}`,
      text: first.detail,
    }
  )
}
