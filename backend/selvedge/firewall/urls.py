from selvedge.api.routing import path
from selvedge.firewall.views.access import AccessRulesView, AccessRuleView
from selvedge.firewall.views.demo_traffic import DemoTrafficView
from selvedge.firewall.views.events import EventsView, EventView, ExceptionView
from selvedge.firewall.views.expressions import ExpressionCheckView
from selvedge.firewall.views.figures import GroupsView, HitsView, TimelineView
from selvedge.firewall.views.managed import ManagedSetsView
from selvedge.firewall.views.normalization import UrlNormalizationView
from selvedge.firewall.views.replay import TraceView, WhatIfView
from selvedge.rules.views.levels import OPERATOR, ORGANIZATION, ZONE

urlpatterns = [
    *(
        path(f"{level.path}/firewall/access_rules/rules{rest}", view.at(level, "access_rule"))
        for level in (ZONE, ORGANIZATION)
        for rest, view in (("", AccessRulesView), ("/<id:rule_id>", AccessRuleView))
    ),
    path("zones/<id:zone_id>/url_normalization", UrlNormalizationView.as_view()),
    path("zones/<id:zone_id>/security/events", EventsView.as_view()),
    path("zones/<id:zone_id>/security/events/<id:event_id>", EventView.as_view()),
    path("zones/<id:zone_id>/security/events/<id:event_id>/exception", ExceptionView.as_view()),
    path("zones/<id:zone_id>/security/demo_traffic", DemoTrafficView.as_view()),
    path("zones/<id:zone_id>/security/groups", GroupsView.as_view()),
    path("zones/<id:zone_id>/security/timeline", TimelineView.as_view()),
    *(path(f"{level.path}/security/hits", HitsView.at(level, "rule")) for level in (ZONE, ORGANIZATION, OPERATOR)),
    *(
        path(f"{level.path}/rulesets/expressions/check", ExpressionCheckView.at(level, "expression"))
        for level in (ZONE, ORGANIZATION, OPERATOR)
    ),
    path("zones/<id:zone_id>/rulesets/phases/<str:phase>/what_if", WhatIfView.as_view()),
    path("accounts/<id:account_id>/request-tracer/trace", TraceView.as_view()),
    path("firewall/managed_sets", ManagedSetsView.as_view()),
]
