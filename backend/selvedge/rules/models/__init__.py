from selvedge.rules.models.lists import ListItem, ListOperation, RuleList
from selvedge.rules.models.rulesets import ListUse, Rule, Ruleset, RulesetVersion

__all__ = ["ListItem", "ListOperation", "ListUse", "Rule", "RuleList", "Ruleset", "RulesetVersion"]
