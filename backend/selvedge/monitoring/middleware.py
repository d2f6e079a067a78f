import logging
import time

from django.http import HttpRequest, HttpResponse

from selvedge.api.handler import MONITORING_PATHS
from selvedge.api.middleware import Handler
from selvedge.monitoring.tallies import REQUEST_TIMES, REQUESTS

logger = logging.getLogger("selvedge.requests")
METHODS = {"DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT"}


def counting(get_response: Handler) -> Handler:
    """Counts and logs each request by its route's pattern, since a path or a query may hold a secret."""

    def handle(request: HttpRequest) -> HttpResponse:
        began = time.monotonic()
        response = get_response(request)
        # Probes would drown the log, and dilute the share of errors.
        if (route := _route_of(request)) in MONITORING_PATHS:
            return response
        seconds, status = time.monotonic() - began, response.status_code
        method = request.method if request.method in METHODS else "other"
        REQUESTS.add(method, route, f"{status // 100}xx")
        REQUEST_TIMES.add(method, seconds)
        fields = {"method": method, "route": route, "status": status, "duration_ms": round(1000 * seconds, 1)}
        if change := response.get("Selvedge-Change"):
            fields["change"] = change
        logger.info("%s %s %d", method, route, status, extra={"fields": fields})
        return response

    return handle


def _route_of(request: HttpRequest) -> str:
    if not (match := request.resolver_match):
        return "none"
    return "dashboard" if match.route.startswith("^") else f"/{match.route}"
