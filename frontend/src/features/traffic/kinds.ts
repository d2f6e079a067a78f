/** Redirects and rewrites, as the shared list and editor need to know them. */

import type { ActionParameters } from '@/features/firewall/rules/draft'
import type { Guest } from '@/features/firewall/rules/guest'

import { RedirectFields } from './RedirectFields'
import { RewriteFields } from './RewriteFields'
import { textOf } from './values'

const redirectTo = (expression: string): ActionParameters => ({
  from_value: { target_url: { expression }, status_code: 301, preserve_query_string: true },
})

export const redirects: Guest = {
  blank: { expression: '', action: 'redirect', enabled: true },
  templates: [
    {
      id: 'apex',
      summary: 'www.example.com/page leads to example.com/page.',
      rule: {
        description: 'Drop the www',
        expression: 'starts_with(http.host, "www.")',
        action: 'redirect',
        action_parameters: redirectTo('concat("https://", substring(http.host, 4), http.request.uri.path)'),
      },
    },
    {
      id: 'folder',
      summary: 'Everything under /old/ is now under /new/.',
      rule: {
        description: 'Move a folder',
        expression: 'starts_with(http.request.uri.path, "/old/")',
        action: 'redirect',
        action_parameters: redirectTo('wildcard_replace(http.request.uri.path, "/old/*", "/new/${1}")'),
      },
    },
  ],
  describe: ({ from_value: { target_url: target = {}, status_code: status = 301 } = { target_url: {} } }) =>
    `${status} to ${textOf(target)}`,
  Fields: RedirectFields,
}

function describeRewrite({ uri: { path, query } = {} }: ActionParameters) {
  const ofQuery = query && (textOf(query) ? `Query to ${textOf(query)}` : 'Removes the query')
  return [path && `Path to ${textOf(path)}`, ofQuery].filter(Boolean).join(' · ')
}

export const rewrites: Guest = {
  blank: { expression: '', action: 'rewrite', action_parameters: { uri: { path: { value: '' } } }, enabled: true },
  templates: [
    {
      id: 'prefix',
      summary: 'For /api/users, your server is asked for /v2/users.',
      rule: {
        description: 'Serve a folder from another',
        expression: 'starts_with(http.request.uri.path, "/api/")',
        action: 'rewrite',
        action_parameters: {
          uri: { path: { expression: 'wildcard_replace(http.request.uri.path, "/api/*", "/v2/${1}")' } },
        },
      },
    },
    {
      id: 'index',
      summary: 'For storage that has no index pages of its own.',
      rule: {
        description: 'Add index.html to folders',
        expression: 'ends_with(http.request.uri.path, "/")',
        action: 'rewrite',
        action_parameters: { uri: { path: { expression: 'concat(http.request.uri.path, "index.html")' } } },
      },
    },
  ],
  describe: describeRewrite,
  Fields: RewriteFields,
}
