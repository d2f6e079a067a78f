from django.urls import include, path, re_path

from selvedge.api import envelope, service
from selvedge.dashboard import dashboard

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
    "packets",
    "spectrum",
    "approvals",
    "alerts",
    "search",
]

urlpatterns = [
    *(path("client/v4/", include(f"selvedge.{app}.urls")) for app in APPS_WITH_ROUTES),
    path("client/v4/openapi.json", service.openapi),
    path("healthz", service.health),
    re_path(r"^(?!client(?:/|$))(?P<path>.*)$", dashboard),
]

handler400 = envelope.bad_request
handler404 = envelope.no_such_route
handler500 = envelope.server_fault
