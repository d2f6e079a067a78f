from selvedge.api.routing import path
from selvedge.moving import views

urlpatterns = [
    path("zones/<id:zone_id>/move", views.MoveView.as_view()),
    path("zones/<id:zone_id>/readiness", views.ReadinessView.as_view()),
    path("zones/<id:zone_id>/ssl/origin_probe", views.OriginProbeView.as_view()),
]
