from selvedge.api.routing import path
from selvedge.quotas import views

urlpatterns = [
    path("accounts/<id:account_id>/quota_usage", views.UsageView.as_view()),
    path("operator/quotas", views.DefaultQuotasView.as_view()),
    path("operator/organizations/<id:account_id>/quotas", views.HostedQuotasView.as_view()),
    path("operator/organizations/<id:account_id>/quota_usage", views.HostedUsageView.as_view()),
]
