from selvedge.rules.kinds import rulesets

__all__ = ["rulesets"]
