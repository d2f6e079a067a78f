# A zone as a person writes it: with defaults left out, and in spellings that the API does not keep.
zone: shop.test
settings:
  ssl: strict
  min_tls_version: 1.3
  always_use_https: yes
  brotli: off
  security_header:
    strict_transport_security: {enabled: on, max_age: 86400}
url_normalization: {type: rfc3986}
dnssec: {status: active}
records:
  - &web {name: "@", type: A, content: 192.0.2.1, proxied: yes, ttl: 300}
  - {<<: *web, name: WWW.shop.test., settings: {origin_port: 8080}}
  - {name: v6, type: aaaa, content: "2001:DB8:0::2"}
  - {name: v6, type: aaaa, content: "2001:DB8:0::1"}
  - {name: "@", type: MX, content: 10 Mail.example.test.}
  - {name: no, type: TXT, content: 1.10, comment: Café, tags: [b:2, a:1]}
  - name: _sip._tcp
    type: SRV
    data: {priority: 1, weight: 5, port: 5060, target: sip.example.test}
rulesets:
  Staff:
    rules:
      - {ref: admin, expression: http.request.uri.path eq "/admin", action: block}
rules:
  http_request_firewall_custom:
    - description: Let the office in
      expression: ip.src in $office
      action: skip
      action_parameters: {ruleset: current}
    - {expression: true, action: execute, action_parameters: {id: Staff}}
  http_response_headers_transform:
    - expression: ssl
      action: rewrite
      action_parameters:
        headers:
          X-Version: {operation: set, value: 1.10}
access_rules:
  - {mode: block, configuration: {target: country, value: no}}
  - {mode: block, configuration: {target: asn, value: 64500}}
page_rules:
  - targets: [{constraint: {operator: matches, value: shop.test/old/*}}]
    actions: [{id: forwarding_url, value: {url: "https://shop.test/$1", status_code: 301}}]
    status: active
error_pages:
  waf_block: |
    <h1>No entry</h1>
    <p>::RAY_ID::</p>
load_balancers:
  - name: lb.shop.test
    default_pools: [main]
    fallback_pool: main
    random_steering: {pool_weights: {main: 0.50}}
spectrum:
  - {protocol: TCP/2000, dns: {name: ssh}, origin_direct: ["tcp://192.0.2.1:22"]}
