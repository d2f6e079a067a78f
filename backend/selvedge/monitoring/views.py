from hmac import compare_digest

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from selvedge.monitoring.exposition import metrics_text


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return HttpResponse("SELVEDGE_METRICS_TOKEN is not set.\n", content_type="text/plain", status=404)
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not compare_digest(token.strip().encode(), settings.METRICS_TOKEN.encode()):
        refusal = "Send SELVEDGE_METRICS_TOKEN as a bearer token.\n"
        return HttpResponse(refusal, content_type="text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(metrics_text(), content_type="text/plain; version=0.0.4; charset=utf-8")
