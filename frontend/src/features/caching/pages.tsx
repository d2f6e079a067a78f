import { may } from '@/api/permissions'
import { CACHE_RULES } from '@/features/firewall/phases'
import { PhasePage } from '@/features/traffic/PhasePage'
import { useZone } from '@/features/zones/queries'

import { Purge } from './Purge'
import { cacheRules } from './rules/kind'
import { BrowserCacheTtl, CachingLevel, DevelopmentMode } from './settings'

export function ConfigurationPage() {
  const zone = useZone()
  return (
    <>
      <Purge zone={zone} />
      {may(zone, 'cache_settings:read') && (
        <>
          <DevelopmentMode zone={zone} />
          <CachingLevel />
          <BrowserCacheTtl />
        </>
      )}
    </>
  )
}

export function CacheRulesPage() {
  return (
    <PhasePage
      phase={CACHE_RULES}
      guest={cacheRules}
      title="Cache rules"
      description="Every rule that matches applies, from the top. Where two disagree, the last wins."
      help={
        <>
          <p>
            Without a rule, the edges cache files with a static extension, such as <code>.css</code> and{' '}
            <code>.png</code>, for as long as your server allows. Pages are not cached.
          </p>
          <p>
            Before you cache pages, leave out those that differ by visitor, for example with{' '}
            <code>not http.cookie contains "session"</code>. A fixed edge TTL also stores what your server calls
            private. The header <code>CF-Cache-Status</code> tells what happened to a request.
          </p>
        </>
      }
    />
  )
}
