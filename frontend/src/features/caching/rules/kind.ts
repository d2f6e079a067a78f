/** Cache rules, as the shared list and editor need to know them. */

import type { ActionParameters } from '@/features/firewall/rules/draft'
import type { Guest } from '@/features/firewall/rules/guest'
import { span } from '@/features/firewall/settings/wording'

import { CacheFields } from './CacheFields'

const action = 'set_cache_settings'
const DAY = 86_400

function describeTtl(keeper: string, ttl: ActionParameters['browser_ttl']) {
  if (!ttl) return undefined
  return {
    respect_origin: `${keeper} follow the origin.`,
    bypass_by_default: `${keeper} keep it only if the origin says so.`,
    override_origin: ttl.default ? `${keeper} keep it for ${span(ttl.default)}.` : `${keeper} always revalidate.`,
    bypass: `${keeper} do not keep it.`,
  }[ttl.mode]
}

function describe({ cache, edge_ttl, browser_ttl, cache_key, serve_stale }: ActionParameters) {
  const sentences = [
    cache !== undefined && (cache ? 'Caches.' : 'Bypasses the cache.'),
    describeTtl('Edges', edge_ttl),
    edge_ttl?.status_code_ttl?.length && 'Lifetimes depend on the status.',
    describeTtl('Browsers', browser_ttl),
    cache_key && 'Changes the key.',
    serve_stale?.disable_stale_while_updating && 'Serves nothing stale while updating.',
  ]
  return sentences.filter(Boolean).join(' ')
}

export const cacheRules: Guest = {
  blank: { expression: '', action, action_parameters: { cache: true }, enabled: true },
  templates: [
    {
      id: 'pages',
      summary: 'Keeps pages for as long as your server allows, for visitors who send no cookie.',
      rule: {
        description: 'Cache pages for guests',
        expression: 'http.cookie eq ""',
        action,
        action_parameters: { cache: true, edge_ttl: { mode: 'bypass_by_default' } },
      },
    },
    {
      id: 'assets',
      summary: 'For files under /assets/ whose names change with their content.',
      rule: {
        description: 'Keep versioned files for long',
        expression: 'starts_with(http.request.uri.path, "/assets/")',
        action,
        action_parameters: {
          cache: true,
          edge_ttl: {
            mode: 'override_origin',
            default: 30 * DAY,
            status_code_ttl: [{ status_code_range: { from: 400 }, value: -1 }],
          },
          browser_ttl: { mode: 'override_origin', default: 365 * DAY },
        },
      },
    },
    {
      id: 'bypass',
      summary: 'Every request under /admin/ goes to your server.',
      rule: {
        description: 'Never cache the admin area',
        expression: 'starts_with(http.request.uri.path, "/admin/")',
        action,
        action_parameters: { cache: false },
      },
    },
  ],
  describe,
  Fields: CacheFields,
}
