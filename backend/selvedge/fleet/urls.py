from selvedge.api.routing import path
from selvedge.fleet import views

urlpatterns = [
    path("platform", views.PlatformView.as_view()),
    path("zones/<id:zone_id>/edges", views.ZoneEdgesView.as_view()),
]
