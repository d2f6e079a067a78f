from selvedge.api.routing import path
from selvedge.fleet.views import platform, routing

urlpatterns = [
    path("platform", platform.PlatformView.as_view()),
    path("zones/<id:zone_id>/edges", platform.ZoneEdgesView.as_view()),
    path("operator/edge_groups", routing.GroupsView.as_view()),
    path("operator/edge_groups/<id:group_id>", routing.GroupView.as_view()),
    path("operator/edges/<id:edge_id>/routing", routing.EdgeRoutingView.as_view()),
]
