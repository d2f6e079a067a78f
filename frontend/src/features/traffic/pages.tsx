import { REDIRECTS, REQUEST_HEADERS, RESPONSE_HEADERS, REWRITES } from '@/features/firewall/phases'

import { requestHeaderRules, responseHeaderRules } from './headerKinds'
import { redirects, rewrites } from './kinds'
import { PhasePage } from './PhasePage'

export function RedirectsPage() {
  return (
    <PhasePage
      phase={REDIRECTS}
      guest={redirects}
      title="Redirects"
      description="The first that matches answers the request, before the firewall and without your server."
      help={
        <>
          <p>
            Redirects apply to proxied names. Browsers remember a permanent one for a long time, so try a new rule with
            302 first. Take care that the target does not match the rule again.
          </p>
          <p>
            An expression computes the target from the request, as in{' '}
            <code>concat("https://example.com", http.request.uri.path)</code>. If it gives nothing, the next rule is
            tried.
          </p>
          <p>For thousands of fixed addresses, use your organization’s bulk redirects.</p>
        </>
      }
    />
  )
}

export function RewritesPage() {
  return (
    <PhasePage
      phase={REWRITES}
      guest={rewrites}
      title="URL rewrites"
      description="They change what your server is asked for. The visitor’s address bar stays as it is."
      help={
        <>
          <p>
            Every rule that matches applies, and sees the request as it came. The last one to give a path decides the
            path, and likewise the query.
          </p>
          <p>
            Rewrites come after redirects. The firewall, the cache and header rules then see the new URL, and have the
            old one in <code>raw.http.request.uri</code>.
          </p>
        </>
      }
    />
  )
}

export function RequestHeadersPage() {
  return (
    <PhasePage
      phase={REQUEST_HEADERS}
      guest={requestHeaderRules}
      title="Request headers"
      description="They change the headers that your server gets, once a request has passed the firewall."
      help={
        <>
          <p>
            Every rule that matches makes its changes, from the top. Set also removes whatever the visitor sent under
            that name, so your server can trust the header on every request that the rule matches.
          </p>
          <p>
            If your server answers differently by such a header, have it name the header in <code>Vary</code>, or the
            cache gives every visitor the first answer.
          </p>
        </>
      }
    />
  )
}

export function ResponseHeadersPage() {
  return (
    <PhasePage
      phase={RESPONSE_HEADERS}
      guest={responseHeaderRules}
      title="Response headers"
      description="Every rule that matches makes its changes, from the top, so the last has the last word."
      help={
        <>
          <p>
            Rules see the response as your server sent it. They also apply to redirects and to the edge’s error pages,
            so test <code>http.response.code</code> before you set <code>Cache-Control</code>.
          </p>
          <p>
            Set replaces every header of that name, and Add keeps them. Headers that say how to read the body, such as{' '}
            <code>Content-Length</code>, cannot be changed.
          </p>
        </>
      }
    />
  )
}
