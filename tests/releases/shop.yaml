# All that a zone's own file can say. furnishing.py adds the rest.
zone: shop.test
settings:
  ssl: strict
  min_tls_version: "1.2"
  brotli: on
  visitor_addresses: truncated
  security_header:
    strict_transport_security: {enabled: on, max_age: 86400}
url_normalization: {type: rfc3986}
origin_pulls: {enabled: true}
client_certificates: {hostnames: [staff.shop.test], required: true}
dnssec: {status: active}
records:
  # Nothing listens at the origin's port, so every answer is the edge's own.
  - &web {name: "@", type: A, content: 127.0.0.1, proxied: true, settings: {origin_port: 9, origin_tls_port: 9}}
  - {<<: *web, name: www}
  - {<<: *web, name: staff}
  - {<<: *web, name: own}
  - {name: mail, type: A, content: 198.51.100.25, ttl: 3600, comment: Café, tags: ["team:mail"]}
  - {name: mail, type: AAAA, content: "2001:db8::25"}
  - {name: "*.any", type: CNAME, content: mail.shop.test}
  - {name: "@", type: MX, priority: 10, content: mail.shop.test}
  - {name: "@", type: TXT, content: v=spf1 mx -all}
  - {name: "@", type: CAA, content: 0 issue "letsencrypt.org"}
  - {name: _sip._tcp, type: SRV, data: {priority: 1, weight: 5, port: 5060, target: mail.shop.test}}
  - {name: child, type: NS, content: ns.example.test}
rulesets:
  Staff:
    rules:
      - {expression: http.request.uri.path eq "/admin", action: block}
rules:
  http_request_firewall_custom:
    - {expression: ip.src in $office, action: skip, action_parameters: {ruleset: current}}
    - {expression: http.request.uri.path matches "^/se+cret", action: block}
    - {expression: http.request.uri.path eq "/sign-in", action: managed_challenge}
    - {expression: true, action: execute, action_parameters: {id: Staff}}
  http_ratelimit:
    - expression: http.request.uri.path eq "/search"
      action: block
      ratelimit: {characteristics: [ip.src], period: 10, requests_per_period: 100, mitigation_timeout: 10}
  http_request_dynamic_redirect:
    - expression: http.request.uri.path eq "/sale"
      action: redirect
      action_parameters: {from_value: {target_url: {value: "https://shop.test/offers"}, status_code: 302}}
  http_request_transform:
    - expression: http.request.uri.path eq "/back-door"
      action: rewrite
      action_parameters: {uri: {path: {value: /admin}}}
  http_request_late_transform:
    - {expression: true, action: rewrite, action_parameters: {headers: {X-Shop: {operation: set, value: "yes"}}}}
  http_response_headers_transform:
    - {expression: true, action: rewrite, action_parameters: {headers: {X-Shop: {operation: set, value: open}}}}
  http_request_cache_settings:
    - expression: starts_with(http.request.uri.path, "/blog/")
      action: set_cache_settings
      action_parameters: {cache: true, edge_ttl: {mode: override_origin, default: 300}}
access_rules:
  - {mode: block, configuration: {target: ip, value: 203.0.113.66}}
page_rules:
  - targets: [{constraint: {operator: matches, value: www.shop.test/old/*}}]
    actions: [{id: forwarding_url, value: {url: "https://shop.test/$1", status_code: 301}}]
    status: active
error_pages:
  waf_block: <h1>No entry to the shop</h1>
load_balancers:
  - {name: balanced.shop.test, default_pools: [main], fallback_pool: main}
spectrum:
  - {protocol: tcp/2000, dns: {name: ssh}, origin_direct: ["tcp://127.0.0.1:9"]}
