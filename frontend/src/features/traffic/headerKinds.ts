/** The two kinds of header rule, as the shared list and editor need to know them. */

import type { ActionParameters } from '@/features/firewall/rules/draft'
import type { Guest } from '@/features/firewall/rules/guest'
import { list } from '@/ui/format'

import { RequestHeaderFields, ResponseHeaderFields } from './HeaderFields'

const verbs = { set: 'Sets', add: 'Adds', remove: 'Removes' }

function describeHeaders({ headers = {} }: ActionParameters) {
  const sentences = Object.entries(verbs).flatMap(([operation, verb]) => {
    const names = Object.keys(headers).filter((name) => headers[name]?.operation === operation)
    return names.length > 0 ? [`${verb} ${list(names)}.`] : []
  })
  return sentences.join(' ')
}

export const responseHeaderRules: Guest = {
  blank: { expression: 'true', action: 'rewrite', enabled: true },
  templates: [
    {
      id: 'software',
      summary: 'Removes the headers that name your server’s software.',
      rule: {
        description: 'Hide the server’s software',
        expression: 'true',
        action: 'rewrite',
        action_parameters: { headers: { Server: { operation: 'remove' }, 'X-Powered-By': { operation: 'remove' } } },
      },
    },
    {
      id: 'noindex',
      summary: 'Asks search engines to leave out a staging host.',
      rule: {
        description: 'Keep staging out of search results',
        expression: 'starts_with(http.host, "staging.")',
        action: 'rewrite',
        action_parameters: { headers: { 'X-Robots-Tag': { operation: 'set', value: 'noindex' } } },
      },
    },
  ],
  describe: describeHeaders,
  Fields: ResponseHeaderFields,
}

export const requestHeaderRules: Guest = {
  blank: responseHeaderRules.blank,
  templates: [
    {
      id: 'address',
      summary: 'For software that looks for the visitor’s address in X-Real-IP.',
      rule: {
        description: 'Send X-Real-IP',
        expression: 'true',
        action: 'rewrite',
        action_parameters: { headers: { 'X-Real-IP': { operation: 'set', expression: 'ip.src' } } },
      },
    },
    {
      id: 'cookies',
      summary: 'Your server needs none to send a static file.',
      rule: {
        description: 'Drop cookies for assets',
        expression: 'starts_with(http.request.uri.path, "/assets/")',
        action: 'rewrite',
        action_parameters: { headers: { Cookie: { operation: 'remove' } } },
      },
    },
  ],
  describe: describeHeaders,
  Fields: RequestHeaderFields,
}
