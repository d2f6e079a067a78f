CUSTOM = "http_request_firewall_custom"
RATE_LIMITS = "http_ratelimit"
MANAGED = "http_request_firewall_managed"

# Where each one's rules go in the contract's Firewall.
SECTIONS = {CUSTOM: "custom_rules", RATE_LIMITS: "rate_limits", MANAGED: "managed_rules"}
