from selvedge.api.routing import path
from selvedge.firewall.views.access import AccessRulesView, AccessRuleView
from selvedge.firewall.views.managed import ManagedSetsView
from selvedge.firewall.views.normalization import UrlNormalizationView
from selvedge.rules.views.levels import ORGANIZATION, ZONE

urlpatterns = [
    *(
        path(f"{level.path}/firewall/access_rules/rules{rest}", view.at(level, "access_rule"))
        for level in (ZONE, ORGANIZATION)
        for rest, view in (("", AccessRulesView), ("/<id:rule_id>", AccessRuleView))
    ),
    path("zones/<id:zone_id>/url_normalization", UrlNormalizationView.as_view()),
    path("firewall/managed_sets", ManagedSetsView.as_view()),
]
