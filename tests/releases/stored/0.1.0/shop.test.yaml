zone: shop.test

serving:
  paused: false

settings:
  always_use_https: 'off'
  automatic_https_rewrites: 'off'
  brotli: 'on'
  browser_cache_ttl: 0
  cache_level: aggressive
  challenge_ttl: 1800
  ciphers: []
  compression: 'on'
  http2: 'on'
  ipv6: 'on'
  maintenance:
    enabled: false
    allowed_ips: []
    retry_after: 300
  min_tls_version: '1.2'
  privacy_pass: 'off'
  pseudo_ipv4: 'off'
  request_sampling: 'on'
  security_header:
    strict_transport_security:
      enabled: true
      max_age: 86400
      nosniff: false
      preload: false
      include_subdomains: false
  security_level: 'off'
  ssl: strict
  tls_1_3: 'on'
  tls_client_auth: 'off'
  trusted_proxies: []
  under_attack:
    duration: 0
    exempt_paths: []
  visitor_addresses: truncated
  work_budget_action: block

universal_ssl:
  enabled: true

origin_pulls:
  enabled: true

client_certificates:
  hostnames:
  - staff.shop.test
  required: true

url_normalization:
  type: rfc3986
  scope: both

dnssec:
  status: active
  dnssec_multi_signer: false

records:
- name: '@'
  type: A
  content: 127.0.0.1
  proxied: true
  settings:
    origin_port: 9
    origin_tls_port: 9
- name: '@'
  type: CAA
  content: 0 issue "letsencrypt.org"
- name: '@'
  type: MX
  priority: 10
  content: mail.shop.test
- name: '@'
  type: TXT
  content: v=spf1 mx -all
- name: _sip._tcp
  type: SRV
  priority: 1
  content: 5 5060 mail.shop.test
- name: '*.any'
  type: CNAME
  content: mail.shop.test
- name: child
  type: NS
  content: ns.example.test
- name: mail
  type: A
  content: 198.51.100.25
  ttl: 3600
  comment: Café
  tags:
  - team:mail
- name: mail
  type: AAAA
  content: 2001:db8::25
- name: own
  type: A
  content: 127.0.0.1
  proxied: true
  settings:
    origin_port: 9
    origin_tls_port: 9
- name: staff
  type: A
  content: 127.0.0.1
  proxied: true
  settings:
    origin_port: 9
    origin_tls_port: 9
- name: www
  type: A
  content: 127.0.0.1
  proxied: true
  settings:
    origin_port: 9
    origin_tls_port: 9

rulesets:
  Staff:
    rules:
    - expression: http.request.uri.path eq "/admin"
      action: block

rules:
  http_request_dynamic_redirect:
  - expression: http.request.uri.path eq "/sale"
    action: redirect
    action_parameters:
      from_value:
        target_url:
          value: https://shop.test/offers
        status_code: 302
  http_request_transform:
  - expression: http.request.uri.path eq "/back-door"
    action: rewrite
    action_parameters:
      uri:
        path:
          value: /admin
  http_request_firewall_custom:
  - expression: ip.src in $office
    action: skip
    action_parameters:
      ruleset: current
  - expression: http.request.uri.path matches "^/se+cret"
    action: block
  - expression: http.request.uri.path eq "/sign-in"
    action: managed_challenge
  - expression: 'true'
    action: execute
    action_parameters:
      id: Staff
  http_ratelimit:
  - expression: http.request.uri.path eq "/search"
    action: block
    ratelimit:
      period: 10
      characteristics:
      - ip.src
      mitigation_timeout: 10
      requests_per_period: 100
  http_request_firewall_managed:
  - expression: 'true'
    action: execute
    action_parameters:
      id: efb7b8c949ac4650a09736fc376e9aee
  - expression: 'true'
    action: execute
    action_parameters:
      id: 4814384a9e5d4991b9815dcfc25d2f1f
  http_request_cache_settings:
  - expression: starts_with(http.request.uri.path, "/blog/")
    action: set_cache_settings
    action_parameters:
      cache: true
      edge_ttl:
        mode: override_origin
        default: 300
  http_request_late_transform:
  - expression: 'true'
    action: rewrite
    action_parameters:
      headers:
        X-Shop:
          value: 'yes'
          operation: set
  http_response_headers_transform:
  - expression: 'true'
    action: rewrite
    action_parameters:
      headers:
        X-Shop:
          value: open
          operation: set

access_rules:
- mode: block
  configuration:
    target: ip
    value: 203.0.113.66

page_rules:
- targets:
  - target: url
    constraint:
      operator: matches
      value: www.shop.test/old/*
  actions:
  - id: forwarding_url
    value:
      url: https://shop.test/$1
      status_code: 301
  status: active

error_pages:
  waf_block: <h1>No entry to the shop</h1>

load_balancers:
- name: balanced
  default_pools:
  - main
  fallback_pool: main

spectrum:
- protocol: tcp/2000
  dns:
    name: ssh
  origin_direct:
  - tcp://127.0.0.1:9

apps:
- app_id: 926b8249d9a84a748c583e890287c450
  version_id: 3328b50ec4ad4bd8a07bb82b7ba4a57f
  options:
    link:
      url: ''
      show: false
      label: Learn more
    color: '#3b4fd8'
    label: Announcement
    message: Free shipping on every order until Sunday.
    position: top
    schedule:
      end: ''
      start: ''
      limited: false
    dismissal:
      allow: true
      label: Close the announcement
- app_id: b24d954831924ca8a067d0ef7421db01
  version_id: ad9da79b70ab4735b1c5918e62633b09
  options:
    login:
      limit: true
      lockout: 900
      attempts: 10
      addresses: []
    xmlrpc: jetpack
    hideFiles: true
    hideUsers: true
    blockUploadedCode: true
