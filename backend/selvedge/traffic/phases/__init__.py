"""The phases of rulesets that redirect requests, rewrite them and edit headers."""
