from selvedge.api.routing import path
from selvedge.traffic.page_rules import views

urlpatterns = [
    path("zones/<id:zone_id>/pagerules", views.PageRulesView.as_view()),
    path("zones/<id:zone_id>/pagerules/<id:pagerule_id>", views.PageRuleView.as_view()),
]
