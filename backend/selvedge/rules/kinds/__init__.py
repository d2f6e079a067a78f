from selvedge.rules.kinds import lists, rulesets

__all__ = ["lists", "rulesets"]
