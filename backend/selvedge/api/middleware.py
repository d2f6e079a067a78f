from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def conventions(get_response: Handler) -> Handler:
    """What holds for every request. One synchronous layer, because under ASGI each of Django's costs thread hops."""

    def handle(request: HttpRequest) -> HttpResponse:
        host = request.get_host()  # refuses a host that is not ours
        request.path_info = request.path_info.rstrip("/") or "/"
        response = get_response(request)
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        # TLS ends at a proxy, so the request does not show it. Other names, such as loopback's, may have none.
        if f"https://{host}" == settings.PUBLIC_URL:
            response.headers["Strict-Transport-Security"] = f"max-age={settings.HSTS_SECONDS}"
        if not response.streaming:
            response.headers.setdefault("Content-Length", str(len(response.content)))
        return response

    return handle
