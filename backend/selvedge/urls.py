from django.urls import include, path, re_path

from selvedge.api import envelope, service
from selvedge.dashboard import dashboard
from selvedge.monitoring.views import metrics

APPS_WITH_ROUTES = [
    "dns",
    "dnssec",
    "zones",
    "accounts",
    "organizations",
    "fleet",
    "tls",
    "rules",
    "firewall",
    "traffic",
    "delivery",
    "caching",
    "balancing",
    "marketplace",
    "moving",
    "batches",
    "history",
    "analytics",
    "tokens",
    "signup",
    "sso",
    "operators",
    "joining",
    "quotas",
    "packets",
    "rollouts",
    "spectrum",
    "approvals",
    "alerts",
    "search",
]

urlpatterns = [
    *(path("client/v4/", include(f"selvedge.{app}.urls")) for app in APPS_WITH_ROUTES),
    path("client/v4/openapi.json", service.openapi),
    path("healthz", service.health),
    path("metrics", metrics),
    re_path(r"^(?!client(?:/|$))(?P<path>.*)$", dashboard),
]

handler400 = envelope.bad_request
handler404 = envelope.no_such_route
handler500 = envelope.server_fault
