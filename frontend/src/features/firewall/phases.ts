export const CUSTOM = 'http_request_firewall_custom'
export const RATE_LIMITS = 'http_ratelimit'
export const MANAGED = 'http_request_firewall_managed'
export const REDIRECTS = 'http_request_dynamic_redirect'
export const BULK_REDIRECTS = 'http_request_redirect'
export const REWRITES = 'http_request_transform'
export const REQUEST_HEADERS = 'http_request_late_transform'
export const RESPONSE_HEADERS = 'http_response_headers_transform'
export const CACHE_RULES = 'http_request_cache_settings'

export type Phase =
  | typeof CUSTOM
  | typeof RATE_LIMITS
  | typeof MANAGED
  | typeof REDIRECTS
  | typeof BULK_REDIRECTS
  | typeof REWRITES
  | typeof REQUEST_HEADERS
  | typeof RESPONSE_HEADERS
  | typeof CACHE_RULES
