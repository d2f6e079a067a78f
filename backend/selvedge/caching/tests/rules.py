"""Cache rules in the API's words."""

from selvedge.caching.rules import ACTION
from selvedge.rules.tests.rulesets import rule


def cache_rule(expression="true", **parameters):
    return rule(expression, ACTION, parameters)


def keyed(**custom_key):
    return cache_rule(cache_key={"custom_key": custom_key})


def fixed(seconds, **more):
    return {"mode": "override_origin", "default": seconds, **more}
