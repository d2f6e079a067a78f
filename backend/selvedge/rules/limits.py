# For one zone or organization, in one phase.
MAX_RULES = 1000
MAX_CUSTOM_RULESETS = 100
# Of one ruleset as JSON, which each of its versions repeats.
MAX_RULESET_BYTES = 2 << 20
KEPT_VERSIONS = 20
MAX_DESCRIPTION = 500
MAX_REF = 128
