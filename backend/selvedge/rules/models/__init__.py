from selvedge.rules.models.rulesets import ListUse, Rule, Ruleset, RulesetVersion

__all__ = ["ListUse", "Rule", "Ruleset", "RulesetVersion"]
