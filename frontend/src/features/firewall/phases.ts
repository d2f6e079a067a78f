export const CUSTOM = 'http_request_firewall_custom'
export const RATE_LIMITS = 'http_ratelimit'
export const MANAGED = 'http_request_firewall_managed'

export type Phase = typeof CUSTOM | typeof RATE_LIMITS | typeof MANAGED
