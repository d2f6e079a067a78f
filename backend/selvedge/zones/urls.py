from selvedge.api.routing import path
from selvedge.zones import views

urlpatterns = [
    path("zones", views.ZonesView.as_view()),
    path("zones/<id:zone_id>", views.ZoneView.as_view()),
    path("zones/<id:zone_id>/activation_check", views.ActivationCheckView.as_view()),
    path("zones/<id:zone_id>/grants", views.GrantsView.as_view()),
    path("zones/<id:zone_id>/grants/<id:grant_id>", views.GrantView.as_view()),
]
