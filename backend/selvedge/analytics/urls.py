from selvedge.analytics import views
from selvedge.api.routing import path

urlpatterns = [
    path("zones/<id:zone_id>/analytics/dashboard", views.ZoneDashboardView.as_view()),
    path("zones/<id:zone_id>/analytics/top", views.ZoneTopView.as_view()),
    path("zones/<id:zone_id>/analytics/changes", views.ZoneChangesView.as_view()),
    path("zones/<id:zone_id>/analytics/export", views.ZoneExportView.as_view()),
    path("zones/<id:zone_id>/analytics/tail", views.ZoneTailView.as_view()),
    path("accounts/<id:account_id>/analytics/dashboard", views.OrganizationDashboardView.as_view()),
    path("accounts/<id:account_id>/analytics/top", views.OrganizationTopView.as_view()),
    path("accounts/<id:account_id>/analytics/changes", views.OrganizationChangesView.as_view()),
    path("accounts/<id:account_id>/analytics/export", views.OrganizationExportView.as_view()),
    path("accounts/<id:account_id>/analytics/tail", views.OrganizationTailView.as_view()),
]
