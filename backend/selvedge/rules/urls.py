from selvedge.rules.views import levels, rulesets

urlpatterns = [
    *rulesets.ruleset_routes(levels.ZONE),
    *rulesets.ruleset_routes(levels.ORGANIZATION),
]
